# complete.zsh DIRECTORY LINE...: prints what zsh offers at the end of each line. zsh completes only
# in its line editor, so a second one runs on a terminal, and notes each match that is added.
zmodload zsh/zpty
export MADE=$1 TERM=dumb ZDOTDIR=$PWD
shift
cat >.zshrc <<'END'
fpath=($MADE $fpath)
autoload -U compinit && compinit -uD
unsetopt auto_list
compadd() {
  local -a added_matches
  ((${@[(I)-[ADO]]})) || builtin compadd -O added_matches "$@"
  offered+=($added_matches)
  builtin compadd "$@"
}
answer() {
  offered=()
  zle complete-word
  print -r -- $offered >>answers
  BUFFER=
}
zle -N answer
bindkey '^I' answer
zle-line-init() print ready
zle -N zle-line-init
END
zpty shell exec zsh -di
zpty -r shell seen '*ready*'
for line in "$@"; do zpty -wn shell "$line"$'\t'; done
zpty -w shell exit
zpty -r shell >/dev/null
cat answers
