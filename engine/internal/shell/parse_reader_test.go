package shell

import (
	"strings"
	"testing"
)

func TestOnlyTheBodyOfAHereDocumentIsReadInLongPieces(t *testing.T) {
	body, nested := strings.Repeat("$(a line)\n", 1000), strings.Repeat("(", 10_000)
	for text, want := range map[string]int{
		"sim inputs <<'EOF'\n" + body + "EOF\n" + nested:  len(body),
		"cat > a.txt <<'END'\n" + body + "END\n" + nested: len(body),
		"cat <<'EOF'\n" + body + "\x00EOF\n" + nested:     len(body),
		"cat <<'EOF'\nEOF\n" + nested:                     0,
		"cat <<EOF\n" + body + "EOF\n":                    0,
		"echo `cat <<'EOF'\n`" + nested + "\nEOF\n":       0,
		"echo # <<'EOF'\n" + nested + "\nEOF\n":           0,
	} {
		reader, unchecked := newDepthLimitedReader(text), 0
		for buffer := make([]byte, len(text)); reader.text.Len() > 0; {
			if count, _ := reader.Read(buffer); count > bytesPerRead {
				unchecked += count
			}
		}
		// The read that brings the first line may take the start of the body too.
		if unchecked > want || unchecked < want-bytesPerRead {
			t.Errorf("%.30q: %d bytes came in long pieces, not %d", text, unchecked, want)
		}
	}
}
