# complete.bash DIRECTORY LINE...: prints what bash offers at the end of each line.
source /usr/share/bash-completion/bash_completion
source "$1/rondo"
shift
compopt() { :; }
for COMP_LINE in "$@"; do
  read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
  [[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')
  COMP_POINT=${#COMP_LINE} COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMPREPLY=()
  _rondo
  echo "${COMPREPLY[*]}"
done
