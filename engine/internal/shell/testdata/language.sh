# Functions.
f() { echo "$# [$1] [$2] [$*]"; printf '<%s>' "$@"; echo; }; f; f 'a b' c; function g { f "${@:2}" "${10}"; }; g 1 2 3 4 5 6 7 8 9 ten
f() { local x=2 y; y=3; g; echo "$x $y"; }; g() { echo "g sees $x"; x=5; }; x=1; f; echo "$x [$y]"
f() { for i in 1 2 3; do while true; do return $((i + 4)); done; done; echo no; }; f; echo $?; g() { false; return; }; g; echo $?
f() { (return 3); echo $?; true && return 4; }; f || echo $?; for i in 1 2; do f >/dev/null; echo $i; done; return
f() { if [ "$1" -le 1 ]; then echo 1; else echo $(($1 * $(f $(($1 - 1))))); fi; }; f 10
f() { echo "$X"; printenv X; } >out; X=1 f; cat out; echo "[$X]"; f() { cat; }; echo piped | f; unset -f f; type -t f
f() { while [ $# -gt 0 ]; do echo "$1"; shift; done; shift; echo $?; }; f a b; g() { for a; do echo "$a"; done; }; g x 'y z'
echo() { command echo "[$*]"; }; echo a; f() { sleep 0.1 & wait $!; echo done; }; f
set -e; f() { false; echo after; }; f || echo no; if f; then echo yes; fi; f; echo unreached
local x
# set.
set -- a 'b c' d; echo $# "$2"; shift 2; echo "$@"; set x y; echo $1; set -e; echo $#; set --; echo $#; set -u; echo "$@" "${1:-none}"
set -a; A=1; set +a; B=2; sh -c 'echo "[$A][$B]"'; touch f; set -f; echo *; set +f; echo *; set -Eeuo pipefail; set -o | grep pipefail
zz='a b'; zy=(1 2); set | grep '^z[yz]='; set +o | grep errexit; set -e; [[ $- == *e* ]] && echo e
{ set -x; a='x y'; f() { echo "$1"; }; f "$a"; } 2>&1
# New shells, source and eval.
x=1; export y=2; z=3 bash -c 'echo "[$x][$y][$z] $0 $1 $#"; exit 4' name one two; echo $?; bash -ec 'false; echo no'; sh -c 'cd ..'; ls
echo 'echo "$0" "$@"; x=2' >s.sh; x=1; sh s.sh a b; chmod +x s.sh; ./s.sh c; echo $x; . ./s.sh d >/dev/null; echo $x; bash none.sh
printf '#!/bin/bash -e\nfalse\necho no\n' >s; chmod +x s; ./s; echo $?; printf '#!/usr/bin/env bash\necho $1\n' >s; PATH=$PATH:.; s found
echo 'A=1; return 3; A=2' >e; source e; echo $? $A; source <(echo B=5); echo $B; source none
bash -s a b <<'END'
  echo "$2"
  END
f() { echo exported; }; export -f f; bash -c f; mkdir d; cd d; bash -c 'touch x'; ls; sh -c 'exec echo a; echo b'
sleep 3 >/dev/null 2>&1 & bash -c 'sleep 0.1 & wait'; kill $! && echo still running
n=x; eval "$n=5; echo \$x"; eval 'f() { echo $1; }'; f a; for i in 1 2; do eval break; done; echo $i; eval; eval false
eval 'if'
# Aliases.
shopt -s expand_aliases; alias say='X=1 echo said' echo='echo +' up='tr a-z A-Z | cat'
  say 'a  b' c; \echo plain; command echo plain; echo a | up; alias say; type -t say
  unalias echo; alias
  echo gone
# Variables and arrays.
printf 'A=1\nB=2\n' >e; export $(cat e | xargs); printenv A B; n=C; export "$n=3 4" D; env | grep '^[A-D]=' | sort; export -n A; printenv A
export A=1 B=2; env -u A sh -c 'echo "[$A][$B]"'; env -i X=1 env; export | grep ' B='; declare -x C=3; declare -p C; export '1a=2'
readonly r=1; declare -r s=2; unset r; echo $r $s; declare -p r; (r=2; echo no); echo $?
f() { declare a=1; declare -g b=2; local -r c=3; local -a d=(1 2); echo ${d[1]}; }; f; c=4; echo "[$a][$b][$c][$d]"
a=(x 'y z' {1..2}); echo ${#a[@]} "${a[1]}" ${a[-1]} $a "${a[*]}" ${!a[@]} "${a[@]:1:2}" ${#a[1]}; for i in "${a[@]}"; do echo "$i"; done
a=(); a+=(1); a+=(2 3); i=1; a[i+4]=six; a[0]+=0; a+=(7); declare -p a; unset 'a[1]'; echo "${a[@]}" ${!a[@]} $((a[0] + ${a[2]})) "${a[@]/#/-}"
IFS=, read -ra a <<<'x,y z,w'; echo ${#a[@]} "${a[1]}"; mapfile -t b < <(seq 3); (IFS=,; echo "${b[*]}"); c=($(seq 2) [5]=x y); echo ${!c[@]}
let a=1+2 b=a*2; echo $a $b; let a-=3 || echo zero; a=1 b=$a; echo $b
# case and [[ ]].
for w in start m1 'a b' '*' x.db ''; do case $w in start | stop) echo verb ;; m[0-9]) echo member ;; "a "*) echo a ;; '*') echo star ;; *.db) echo db ;; *) echo other ;; esac; done
case a in a) echo 1 ;& b) echo 2 ;;& c) echo 3 ;; *) echo 4 ;; esac; p='a*'; case ab in "$p") echo no ;; $p) false ;; esac
t() { eval "[[ $1 ]]"; printf $?; }; x='a b'; n=3; touch f; t '$x == a*'; t '$x == "a*"'; t '$x != b'; t '-z $none && -n $x'; t '! -d f || a'; t '( -f f )'; t 'n -gt 2'; t '$n+1 -eq 4'; t 'a < b'; t '-s f'; t '-v x'; t '$none'; t '$none -eq 0'; t '-e none'
for a in '' 1; do for b in '' 1; do for c in '' 1; do [[ $a && ! $b || $c ]]; printf $?; [[ ! $a || $b && $c ]]; printf $?; [[ ! ($a || $b) && $c ]]; printf $?; done; done; done
[[ 'id=12 x' =~ ^id=([0-9]+)\ (y)?(.)$ ]] && echo "${BASH_REMATCH[@]}"; [[ ab =~ "a." ]] || echo plain; re='^a.$'; [[ ab =~ $re ]] && echo $BASH_REMATCH
[ -x "$(command -v sed)" ] && echo found; command -v none || echo none; command -v cd; type cd; type -t sed; which none; basename "$(which sed)"; type none
# Traps, and process substitution.
bash -c 'trap "echo bye \$?" EXIT; echo hi; exit 3'; echo $?; (trap 'echo sub' EXIT INT; true); x=$(trap 'echo in' EXIT); echo $x
bash -c 'trap "exit 7" EXIT; true'; echo $?; bash -c 'trap "echo no" EXIT; trap - EXIT'; trap 'echo end' EXIT; (true); trap; set -e; false
trap 'echo failed $?' ERR; false; false || true; f() { false; true; }; f; trap 'exit 9' ERR; false; echo no
while read -r l; do n=$l; done < <(seq 3); echo $n; cat <(echo a) <(echo b); grep -c . <(seq 5); head -1 <(while :; do echo y; done)
nohup echo a >out 2>&1; cat out
f() { sleep 0.1; echo "$1"; }; f a & wait; f b | cat; x=$(f c); echo $x; time=1; f() { echo new; }; f
set -euo pipefail; a=(); for x in "${a[@]}"; do echo no; done; f() { local v; v=$(false) || return 0; echo no; }; f; echo "${a[0]:-none}"; (echo "$unset"); echo no
x=a; f() { local x=$x$x; export x; sh -c 'echo $x'; }; f; sh -c 'echo "[$x]"'; g() { local y; echo "${y-unset}"; }; y=1; g
