# shellcheck shell=bash
# Completion for pragmacc's verbs and options. Whatever it does not know is completed as a file's name.

_pragmacc_options() {
  local shared='--target= --strict --verify --keep= --dump= --nvcc-flags= --tuned-params='
  case $1 in
  rewrite) echo "-o -p --check --diff $shared" ;;
  explain) echo "--json --dot --report $shared" ;;
  suggest) echo '--apply --reductions --diff --profile --report -p -j' ;;
  port) echo '--build --run --apply --report --budget --output --check --ignore --reductions --save-profile' ;;
  tune) echo '--build --run --budget --tuned-params --crt --output --ignore --time --targets' ;;
  cflags | libs) echo '--target=' ;;
  restore | header | help | version) ;;
  *) echo "${shared//--/--pragmacc-}" ;;
  esac
}

_pragmacc() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=
  # Bash makes a word of each `=`.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi
  COMPREPLY=()
  if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then return; fi
  case $before in
  --target | --pragmacc-target) choices='cpu serial cuda mpi mpi+cuda' ;;
  -p | --keep | --pragmacc-keep) compopt -o dirnames 2>/dev/null ;;
  *)
    if [[ $word == -* ]]; then
      choices=$(_pragmacc_options "${COMP_WORDS[1]}")
    elif ((COMP_CWORD == 1)); then
      choices='port rewrite restore explain suggest tune header cflags libs help version'
    fi
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _pragmacc pragmacc
