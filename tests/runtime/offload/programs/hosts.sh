#!/usr/bin/env bash
# usage: unshare --map-root-user --net --mount hosts.sh COMMAND...
# Runs the command under mpirun on three hosts, node2 to node4, which are network namespaces on a private bridge.
# The bytes that each host has received go to standard error.
set -euo pipefail
HOSTS=(2 3 4)

if [[ $1 == --on ]]; then # mpirun's ssh
  exec ip netns exec "node${2##*.}" unshare --uts sh -c "hostname node${2##*.}; ${*:3}"
fi

mount -t tmpfs none /run
ip link set lo up
ip link add switch type bridge
ip address add 10.9.0.1/24 dev switch
ip link set switch up
for host in "${HOSTS[@]}"; do
  ip netns add "node$host"
  ip link add "port$host" type veth peer name wire netns "node$host"
  ip link set "port$host" master switch up
  ip -n "node$host" address add "10.9.0.$host/24" dev wire
  ip -n "node$host" link set wire up
  ip -n "node$host" link set lo up
done
addresses=("${HOSTS[@]/#/10.9.0.}")
OMPI_MCA_btl=self,tcp OMPI_MCA_oob_tcp_if_include=10.9.0.0/24 mpirun --mca plm_rsh_agent "$0 --on" \
  --mca plm_rsh_no_tree_spawn 1 --bind-to none --host "$(IFS=, && echo "${addresses[*]}")" "$@"
for host in "${HOSTS[@]}"; do
  ip netns exec "node$host" cat /proc/net/dev | awk '/wire:/ { print "received", $2 }' >&2
done
