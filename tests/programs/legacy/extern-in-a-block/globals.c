long elsewhere = 5;
int last_seen;
