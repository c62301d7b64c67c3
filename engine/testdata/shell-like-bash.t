# The shell and its tools. The output is what bash 5.2 with GNU tools printed for the same commands.
$ x=5; echo "$x" '$x' $((x * 2 + 1)) ${x:-no} ${none:-default} ${#x}
5 $x 11 5 default 1
$ echo {1..3} {a,b}{x,y} "{1..3}" {08..10}
1 2 3 ax ay bx by {1..3} 08 09 10
$ e=1+2; s=abcdef; echo $((e * 2)) $(($x + $(echo 1))) $((u++)) $u $((1 ? 0x10 : 0)) ${s:u:e} "$((-x))"
6 6 0 1 16 bcd -5
$ false; echo $?; true; echo $?
1
0
$ X=1 true; echo "[$X]"
[]
$ words="a  b"; printf '<%s>\n' $words "$words"
<a>
<b>
<a  b>
$ echo "$(echo one; echo two)" $(echo three; echo four) `echo five`
one
two three four five
$ v=$(false); echo $?
1
$ v=a; v+=b; (v=c; echo $v); echo $v
c
ab
$ for i in 1 2 3 4; do if [ $i = 2 ]; then continue; elif [ $i = 4 ]; then break; else echo $i; fi; done
1
3
$ for i in a b; do for j in 1 2; do echo $i$j; continue 2; done; done
a1
b1
$ for i in a b; do while true; do echo $i; break 2; done; done
a
$ for ((i = 0; i < 3; i++)); do echo -n $i; done; echo
012
$ n=0; while [ $n -lt 2 ]; do n=$((n + 1)); done; until ((n == 0)); do n=$((n - 1)); echo $n; done
1
0
$ true && echo and || echo or; false && echo and || echo or; ! true; echo $?
and
or
1
$ (exit 3); echo $?
3
$ cat <<EOF
> $x $(echo sub) \$x
> 
> EOF
5 sub $x

$ cat <<'EOF'
> $x \$x
> EOF
$x \$x
$ cat <<-EOF
> 	indented
> 	EOF
indented
$ cat <<< "here string"
here string
$ echo one \
> two
one two
$ echo a\\
a\
$ echo first > f.txt; echo second >> f.txt; cat f.txt; wc -l < f.txt; wc -l f.txt
first
second
2
2 f.txt
$ { echo out; echo err >&2; } 2>/dev/null; { echo out; echo err >&2; } >/dev/null; { echo out; echo err >&2; } 2>&1 >/dev/null | wc -l
out
err
1
$ echo b > g.txt; ls; echo *.txt *.none; rm f.txt; ls; rm -f f.txt g.txt; ls
f.txt
g.txt
f.txt g.txt *.none
g.txt
$ cat missing
cat: missing: No such file or directory
[1]
$ printf 'a b c\nd e\n' | while read first rest; do echo "$rest/$first"; done
b c/a
e/d
$ echo a:b | { IFS=: read -r p q; echo $q $p; }
b a
$ while true; do echo y; done | head -2
y
y
$ printf '%s=%03d\n' a 1 b 2; printf 'no newline'; echo; echo -e 'a\tb'; echo -n; echo -x
a=001
b=002
no newline
a	b
-x
$ seq 3; seq 2 2 6; seq -w 9 10; seq -s, 3 -1 1; seq 0
1
2
3
2
4
6
09
10
3,2,1
$ seq 20 | head -3; seq 20 | tail -n 2; seq 4 | tail -n +3; echo abcdef | head -c 2; echo
1
2
3
19
20
3
4
ab
$ seq 12 | grep 1; seq 12 | grep -c 1; seq 3 | grep -v 2; seq 12 | grep -x 1; seq 12 | grep -n -m1 2
1
10
11
12
4
1
3
1
2:2
$ printf 'Foo bar\nfoobar\na+b\n' > t; grep -i foo t; grep -w bar t; grep -o 'o\+' t; grep a+b t; grep -E 'o+b|^a' t; grep -F . t; echo $?
Foo bar
foobar
Foo bar
oo
oo
a+b
foobar
a+b
1
$ seq 9 | grep -A1 -e 2 -e 6; grep -q foo t && echo found; grep '[[:upper:]]' t
2
3
--
6
7
found
Foo bar
$ echo a,b,c,d | cut -d, -f2,4; echo a,b,c,d | cut -d, -f3-; echo abcd | cut -c-2; echo plain | cut -d, -f2
b,d
c,d
ab
plain
$ echo "one two" | wc -w; echo abc | wc -c; echo "one two" | wc
2
4
      1       2       8
$ printf '10\n9\n10\n' > n; sort n; sort -n n; sort -nru n; printf 'a,2\nb,1\n' | sort -t, -k2
10
10
9
9
10
10
10
9
b,1
a,2
$ printf 'a b c\nd e f\n' > t; awk '{print $2}' t; awk '{print $NF, $1 "-" $(NF-1)}' t; awk 'NR==2' t; awk '/a/ {print NF}' t
b
e
c a-b
f d-e
d e f
3
$ echo 'x, true, 7' | awk -F', ' '$2 == "true" {print $3}'
7
$ [ a = a -a 1 -lt 2 ]; echo $?; [ -z "" ]; echo $?; [ ! -f t ]; echo $?; test 2 -ge 10; echo $?; [ "" ]; echo $?
0
0
1
1
1
$ sleep 0.2 & sleep 0.1 && echo early & wait; echo late
early
late
$ (sleep 0.1; exit 4) & wait $!; echo $?
4
$ timeout 0.1 sleep 5; echo $?; timeout 5 false; echo $?
124
1
$ export E=1; unset E; echo "[$E]" ~nobody-at-all
[] ~nobody-at-all
$ echo a > g; echo "[$(<g)]"; [ $RANDOM -lt 32768 -a $SECONDS -ge 0 ] && echo numbers
[a]
numbers
# The options of set.
$ (set -e; echo a; false; echo b); echo $?
a
1
$ (set -e; false || echo handled; ! true; if false; then :; fi; false && true; echo on)
handled
on
$ (set -e; x=$(false; echo inner); echo $x; x=$(false); echo never); echo $?
inner
1
$ (set -e; (false; echo never); echo never); echo $?
1
$ (set -e; (false; echo tested) && echo on)
tested
on
$ (set -o pipefail; false | true; echo $?; set +o pipefail; false | true; echo $?)
1
0
$ (set -x; echo a 'b c')
+ echo a 'b c'
a b c
