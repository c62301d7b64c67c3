package shell

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// In WebAssembly, deep recursion overflows the JavaScript stack, which nothing can recover from.
// The parser's own limits are far too deep for that.
const (
	maxTreeDepth     = 200
	maxParserFrames  = 2000
	maxBracesPerWord = 64
	bytesPerRead     = 32
)

// Script is parsed shell text.
type Script struct {
	text       string
	statements []*syntax.Stmt
}

// SyntaxError is text that the shell cannot run.
type SyntaxError struct {
	Line  int // from 1
	Cause string
	// Incomplete says that more lines could mend it.
	Incomplete bool
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

var errTooDeep = errors.New("the command is nested too deeply")

// Parse reads shell text, and refuses by name whatever syntax is not supported.
func Parse(text string) (*Script, *SyntaxError) {
	file, err := syntax.NewParser().Parse(&shallowReader{text: strings.NewReader(text + "\n")}, "")
	var parseError syntax.ParseError
	var languageError syntax.LangError
	switch {
	case errors.As(err, &parseError):
		return nil, &SyntaxError{int(parseError.Pos.Line()), "syntax error: " + parseError.Text, parseError.Incomplete}
	case errors.As(err, &languageError):
		return nil, &SyntaxError{Line: int(languageError.Pos.Line()), Cause: "this shell does not support " + languageError.Feature}
	case err != nil:
		return nil, &SyntaxError{Line: 1, Cause: err.Error()}
	}
	if refusal := vet(file); refusal != nil {
		return nil, refusal
	}
	if endsInContinuation(text, file) {
		return nil, &SyntaxError{strings.Count(text, "\n") + 1, "syntax error: the line ends in a backslash, but nothing follows", true}
	}
	return &Script{text, file.Stmts}, nil
}

// endsInContinuation tells a final backslash from one that is escaped or in a comment, by seeing
// whether a word on the next line would join the last command.
func endsInContinuation(text string, file *syntax.File) bool {
	if !strings.HasSuffix(text, `\`) {
		return false
	}
	longer, err := syntax.NewParser().Parse(strings.NewReader(text+"\nx\n"), "")
	return err != nil || len(longer.Stmts) == len(file.Stmts)
}

// Words returns the arguments of a script that is one plain command with no expansion, else nil.
func (s *Script) Words() []string {
	if len(s.statements) != 1 || s.statements[0].Background || len(s.statements[0].Redirs) > 0 {
		return nil
	}
	call, ok := s.statements[0].Cmd.(*syntax.CallExpr)
	if !ok || strings.ContainsAny(s.text, "#;\n") {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		if words = append(words, word.Lit()); word.Lit() == "" {
			return nil
		}
	}
	return words
}

// WithInput returns the script's text with input attached as a here-document.
func (s *Script) WithInput(input string) string {
	end := "EOF"
	for lines := strings.Split(input, "\n"); slices.Contains(lines, end); {
		end += "_"
	}
	text := s.text
	if s.Words() == nil {
		text = "{ " + text + "\n}"
	}
	return fmt.Sprintf("%s <<'%s'\n%s%s", text, end, input, end)
}

// Quote writes text as one shell word.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil { // a NUL, which no word can hold
		return Quote(strings.ReplaceAll(text, "\x00", ""))
	}
	return quoted
}

// shallowReader feeds the parser a little at a time, and stops it when its stack has grown deep.
type shallowReader struct {
	text *strings.Reader
	base int
}

func (r *shallowReader) Read(buffer []byte) (int, error) {
	if r.base == 0 {
		r.base = runtime.Callers(0, make([]uintptr, maxParserFrames))
	}
	if runtime.Callers(r.base+maxParserFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(buffer[:min(len(buffer), bytesPerRead)])
}

func vet(file *syntax.File) (refusal *SyntaxError) {
	depth := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if refusal != nil {
			return false
		}
		if depth >= maxTreeDepth || tooManyBraces(node) {
			refusal = &SyntaxError{Line: 1, Cause: errTooDeep.Error()}
		} else if feature := unsupported(node); feature != "" {
			refusal = &SyntaxError{Line: int(node.Pos().Line()), Cause: "this shell does not support " + feature}
		}
		depth++
		return true
	})
	return refusal
}

func tooManyBraces(node syntax.Node) bool {
	var words []*syntax.Word
	switch n := node.(type) {
	case *syntax.CallExpr:
		words = n.Args
	case *syntax.WordIter:
		words = n.Items
	}
	return slices.ContainsFunc(words, func(word *syntax.Word) bool {
		braces := 0
		for _, part := range word.Parts {
			if literal, ok := part.(*syntax.Lit); ok {
				braces += strings.Count(literal.Value, "{")
			}
		}
		return braces > maxBracesPerWord
	})
}

func unsupported(node syntax.Node) string {
	switch n := node.(type) {
	case *syntax.FuncDecl:
		return "functions"
	case *syntax.CaseClause:
		return "case; use if"
	case *syntax.TestClause:
		return "[[ ]]; use [ ]"
	case *syntax.LetClause:
		return "let; use $(( ))"
	case *syntax.CoprocClause:
		return "coproc"
	case *syntax.ProcSubst:
		return "process substitution; use a pipe or a file"
	case *syntax.ExtGlob:
		return "extended globs"
	case *syntax.Assign:
		if n.Array != nil || n.Index != nil {
			return "arrays"
		}
	case *syntax.DeclClause:
		if n.Variant.Value != "export" {
			return n.Variant.Value
		}
	case *syntax.ForClause:
		if n.Select {
			return "select"
		}
	case *syntax.Redirect:
		if n.Op == syntax.RdrInOut || n.Op == syntax.DplIn {
			return "the redirection " + n.Op.String()
		}
		if n.N != nil && !slices.Contains([]string{"0", "1", "2"}, n.N.Value) {
			return "file descriptor " + n.N.Value
		}
	}
	return ""
}
