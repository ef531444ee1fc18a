#compdef doxa
# Completion for doxa(1). The program works out the candidates from its own tables.

local -a before lines described
local line result=1

before=("${(@Q)words[1,CURRENT-1]}")
before=("${(@)before/#\~\//$HOME/}")
lines=("${(@f)$("$before[1]" --complete "${(@)before[2,-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
compset -P 1 '--[^=]#='

for line in "${(@)lines[2,-1]}"; do
    described+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
done
_describe doxa described && result=0

case $lines[1] in
files) _files && result=0 ;;
folders) _files -/ && result=0 ;;
esac
return result
