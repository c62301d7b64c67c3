# Folders.
mkdir a b; mkdir a 2>&1; mkdir x/y 2>&1; mkdir -pv x/y/z a; mkdir -m 700 c; ls -R
touch f; mkdir -p f/g 2>&1; mkdir -p f 2>&1; mkdir f/g 2>&1
mkdir -p a/b; cd a/b; touch f; cd ..; ls b; basename "$PWD"; cd - >/dev/null; basename "$(pwd)"; cd; ls
mkdir a; (cd a; touch f); cd a | true; ls . a; cd none
touch f; cd f
mkdir -p a/b c; touch f; rmdir a f none c 2>&1; ls
# ls and du.
mkdir -p d/e g; touch b a d/.h d/f; ls d b g a; ls -a d; ls -A d; ls -d d g; ls -R d; ls -r; ls d/
mkdir d; touch d/f; ls none d 2>&1
printf 12345 >a; head -c 5000 /dev/zero >b; : >c; ls -S; ls -l a b | awk '{print $5, $9}'; ls -lh b | awk '{print $5}'
head -c 1500000 /dev/zero >a; du -b a; du -h a | cut -f2; du -cb a a.none 2>&1
# cp and mv.
echo 1 >a; cp a b; cp -v a c; mkdir d; cp a b d; cp -t d c; cat d/*; cp a a 2>&1; cp none d 2>&1; cp a b c 2>&1; cp a
mkdir -p s/t; echo 1 >s/t/f; cp s x 2>&1; cp -rv s x; cp -a s x; mkdir y; cp -R s/. y; cp -rT s y; cp -rp s/ z/; ls -R x y z
mkdir s; touch f; cp -r s f 2>&1; cp f no/f 2>&1; cp f no/ 2>&1; cp -r s no/s 2>&1; cp f f no 2>&1
echo 1 >a; echo 2 >b; cp -f a b; cat b; cp /dev/null a; wc -c a
echo 1 >a; mv a b; mv -v b c; mkdir d e; mv c e d; mv d/ f; ls -R; mv none x 2>&1; mv f f/e 2>&1
mkdir -p a/m b/m/x; mv a/m b 2>&1; touch f; mv a f 2>&1; mv f no/f 2>&1; mv -T f a 2>&1; mv f no/ 2>&1
# rm.
mkdir -p d/e; touch f d/e/g; rm d 2>&1; rm none 2>&1; rm -f none; rm -v f; rm -d d 2>&1; rm -Rv d; ls; rm -f
mkdir d; cd d; rm -rf . 2>&1
# The rest.
touch a; touch -c b; touch no/c 2>&1; chmod 600 a; chmod -R u+x a; chmod +x none 2>&1; ls
echo 1 | tee a b; echo 2 | tee -a a >/dev/null; cat a b; echo 3 | tee no/f 2>/dev/null
f=$(mktemp); [ -f "$f" ] && basename "$f" | wc -c; d=$(mktemp -d x.XXXX); [ -d "$d" ] && echo ${#d}; mktemp xX 2>&1
basename /a/b.db .db; basename a/b/; basename /; basename -s .x a.x b.x; basename .x .x; dirname /a/b a a/b/ / /a a//b ./a
printf 'a\nb' >f; cat -n f; cat f - f <<<x; cat none 2>&1
dd if=/dev/zero of=f bs=1K count=3 2>&1 | head -2; wc -c <f; dd if=/dev/urandom bs=512 count=4 status=none | wc -c
printf abcdefg | dd bs=2 skip=1 count=2 status=noxfer 2>&1; printf abc >f; dd if=f bs=2 status=noxfer 2>&1; dd if=none 2>&1
echo a >f; echo b | dd of=f conv=notrunc oflag=append status=none; cat f
head -c 1K /dev/urandom | wc -c; tr -dc a-z </dev/urandom | head -c 10 | wc -c; base64 /dev/urandom | head -c 99 | wc -c
cat /dev/urandom | tr -dc 0-9 | head -c 5 | tr 0-9 x
mkdir -p globbed/one/raft globbed/two globbed/three; echo 1 >globbed/one/id; echo 2 >globbed/two/id; echo x >globbed/plain
cat globbed/*/id; echo globbed/*/raft globbed/*/ globbed/t*/i? globbed/*/none globbed/plain/* globbed/*/id/*
