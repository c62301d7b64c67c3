# base64.
printf city | base64; echo T3Nsbw== | base64 -d; seq 40 | base64; seq 40 | base64 -w0; seq 9 | base64 -w 4; base64 </dev/null
printf 'YQ==\nYg==\n' | base64 --decode; echo 'Y Q = =' | base64 -di
echo null | base64 -d | base64; echo 'YWJj!' | base64 -d
echo '"YQ=="' | base64 -d
# tr.
echo 'Hello, World' | tr a-z A-Z; echo Hello | tr '[:upper:]' '[:lower:]'; printf 'a\nb\n' | tr '\n' ,; echo '"a"' | tr -d '"'
echo 'a   b  c' | tr -s ' '; echo 'a   b' | tr -s ' ' '\n'; echo a1-b2 | tr -cd '[:digit:]\n'; echo abc | tr abc x; echo a-b | tr -d a-
echo 'a.b' | tr -c 'a-z\n' _; echo 'a b' | tr '\040' '\0' | base64; echo '[a]' | tr -d '[]'; echo aabb | tr -ds a b
echo a | tr a
echo a | tr z-a x
# head and tail.
seq 20 | head -3; seq 5 | head -n -2; seq 5 | head -c 3; seq 5 | head -c -3; seq 5 | head -n 0; printf 'a\nb' | head -n -1
seq 20 | tail -2; seq 5 | tail -n +4; seq 5 | tail -c 4; seq 5 | tail -c +7; printf 'a\nb' | tail -1; seq 3 | tail -n 0; seq 3 | tail +2
seq 3 >a; seq 4 5 >b; head -1 a b; tail -n1 a b; tail -q -n1 a b; tail -n +2 a; head none 2>&1
echo 1 >f; { sleep 0.2; echo 2 >>f; } & timeout 0.6 tail -f f
# grep.
seq 20 | grep -B1 -A1 '^[15]$'; seq 9 | grep -C1 -n 5; seq 9 | grep -A1 -m1 '[35]'; seq 9 | grep -c -v 1; seq 3 | grep --color=auto 2
seq 3 >a; seq 2 5 >b; grep 2 a b; grep -h 2 a b; grep -l 5 a b; grep -L 5 a b; grep -c 1 a b; grep -H -n 1 a; grep -A1 2 a b
seq 3 >a; grep -s 1 a none; echo $?; grep -q 1 a none; echo $?; grep 1 none 2>&1
mkdir -p d/e; echo x >d/e/f; grep -r x d; grep -r x; grep x d 2>&1
echo '"revision":12,"x":3' | egrep -o '"revision":[0-9]*' 2>/dev/null | egrep -o '[0-9].*' 2>/dev/null; echo a.b | fgrep -c . 2>/dev/null
echo 'id=12 id=34' | grep -oP 'id=\K\d+'; echo 'id=12' | grep -oP '(?<=id=)\d+'; echo aaa | grep -o '^a'; echo 'ab ab' | grep -ow ab
printf '%s\n' 'a$b' 'a^b' '*a' 'a+' aa | grep -e 'a$b' -e 'a^b' -e '^*' -e 'a+' -e '\(a\)\{2\}'
# sed.
printf 'a\n\nb\n' | sed '/^$/d'; seq 5 | sed -n '2p;4,$p'; seq 5 | sed 2,4d; seq 5 | sed -n '/2/,/4/{/3/!p}'; seq 9 | sed -n '0~3p;1,+1p'
echo a.b.c | sed 's/\./-/'; echo a.b.c | sed 's/\./-/g'; echo a.b.c | sed 's/\./-/2'; echo aaaa | sed 's/a/b/2g'; echo Ab | sed -n 's/a/[&]/Ip'
echo http://a:1 | sed 's#http://\(.*\):\([0-9]\+\)#\2 \1#'; echo a=1 | sed -E 's|(\w+)=(.*)|\U\1\E=\2|'; echo a/b | sed 's/\//\\/;s/[/]/x/'
echo abc | sed 's/b*/-/g'; echo aaa | sed 's/^a/x/g'; echo 'a b' | sed 's/ /\n/;s/$/\t./;s/a/\&/'; echo 'ab cd' | sed -r 's/\b(.)/\u\1/g'
seq 3 | sed '2a added'; seq 3 | sed '1i\first'; seq 4 | sed '2,3c gone'; seq 2 | sed -e '$a\' -e '  end'; seq 2 | sed '/1/a\  deep'
seq 5 | sed 2q; seq 5 | sed -n '$='; echo abc | sed y/abc/xyz/; seq 3 | sed '2Q5'; echo $?; printf a | sed p; printf a | sed '$a b'
seq 4 | sed 'N;s/\n/,/'; seq 3 | sed ':a;N;$!ba;s/\n/,/g'; seq 4 | sed -n 'n;p'; seq 3 | sed -n '1!G;h;$p'; seq 3 | sed '$!N;P;D'
echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})($|,)/\1,\2\3/;ta'; seq 3 | sed '0,/[0-9]/s//x/'; seq 3 | sed -n '\,2,p'; seq 4 | sed -n '3,1p'
echo a >f; echo a >g; sed -i s/a/b/ f g; sed -i.bak -e '1s/b/c/' f g; sed -Ei 's/(c)/\1\1/' f; cat f g f.bak; echo 1d >s; sed -f s f g
seq 2 >f; sed -n '$p' f none f 2>&1
echo a | sed 's/a/b' 2>&1
echo a | sed 'k' 2>&1
echo a | sed 's/a/\1/'
# uniq, xargs, date and printf.
printf '%s\n' a a b A a >f; uniq f; uniq -c f; uniq -d f; uniq -u f; uniq -ic <f
seq 5 | xargs; seq 5 | xargs -n2 echo x; printf 'a b\n\n c\n' | xargs -I{} echo '<{}>' {}; printf 'a b\nc\nd\n' | xargs -L2; echo " 'a  b' \"c\" d\\ e" | xargs -n1
xargs echo none </dev/null; xargs -r echo none </dev/null; printf 'a b\0c' | xargs -0 -n1; printf 'a b,c' | xargs -d, -n1; printf 'a b\nc\n' | xargs -d '\n' -n1; echo a | xargs -t echo 2>&1
seq 3 | xargs -n1 sh -c 'echo $0; exit $(($0 == 2))'; echo $?; seq 4 | xargs -P2 -I% touch f%; ls; echo a | xargs -i echo {}{}; echo a | xargs none
echo "a 'b" | xargs
date -u -d @1700000000; date -d @1700000000 '+%F %T %s %N %3N %Y%m%d-%H%M%S %j %a %b %e %% %z'; date -d 2026-03-01 -I; date -d '2026-03-01T10:00:00+02:00' -Iseconds; date -R -d @0; date --rfc-3339=seconds -d 'Jan  2 03:04:05 2027 GMT'
echo $((($(date +%s) - $(date -d '2 days ago' +%s) + 5) / 3600)) $((($(date -d '+1 hour' +%s) - $(date +%s) + 5) / 60))
printf '%x %016X %u %o %#x\n' 15985099378392235387 255 -1 8 255; printf '%d %+d % d %05d %-4d| %.3d\n' 0x10 1 2 -3 4 5; printf '%.2f %8.3f %e %g %g\n' 1.005 2 1500 0.5 1e9
printf '%s-%s\n' a b c; printf '%5s|%-5s|%.2s|%c|%b|%%|\t\101\x42\\\n' a b cde fg 'x\ty'; printf 'none\n' a; printf '%d\n' "'a" ''; printf '%d%%' abc
seq 4 | paste -sd,; seq 4 | paste -s -d ',\n' -; seq 2 >f; paste -s f f; paste -s </dev/null
