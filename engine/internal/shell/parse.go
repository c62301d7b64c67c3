package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// In WebAssembly, deep recursion overflows the JavaScript stack, which nothing can recover from.
// The parser's own limits are far too deep for that.
const (
	maxTreeDepth     = 200
	maxBracesPerWord = 64
)

// Script is parsed shell text.
type Script struct {
	text       string
	statements []*syntax.Stmt
	// depth is how deeply its syntax is nested. It is set only for borrowed text.
	depth int
}

// SyntaxError is text that the shell cannot run.
type SyntaxError struct {
	Line  int // from 1
	Cause string
	// Incomplete says that more lines could mend it.
	Incomplete bool
	closers    []string // the lines that could end an open here-document
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

var errTooDeep = fmt.Errorf("the command is nested too deeply: the limit is %d levels, and %d braces in a word", maxTreeDepth, maxBracesPerWord)

// Parse reads shell text, and refuses by name whatever syntax is not supported.
func Parse(text string) (*Script, *SyntaxError) {
	reader := newDepthLimitedReader(text + "\n")
	file, err := reader.parser.Parse(reader, "")
	var parseError syntax.ParseError
	var languageError syntax.LangError
	switch {
	case errors.As(err, &parseError):
		return nil, &SyntaxError{Line: int(parseError.Pos.Line()), Cause: "syntax error: " + parseError.Text, Incomplete: parseError.Incomplete}
	case errors.As(err, &languageError):
		return nil, &SyntaxError{Line: int(languageError.Pos.Line()), Cause: "this shell does not support " + languageError.Feature}
	case err != nil:
		return nil, &SyntaxError{Line: 1, Cause: err.Error()}
	}
	if problem := vet(file); problem != nil {
		return nil, problem
	}
	if reader.wantedMore {
		return nil, unfinished(text, file)
	}
	interceptExpansions(file)
	return &Script{text: text, statements: file.Stmts}, nil
}

// unfinished explains text that the parser accepts only by letting its end close what is open.
func unfinished(text string, file *syntax.File) *SyntaxError {
	problem := &SyntaxError{Line: strings.Count(text, "\n") + 1, Incomplete: true}
	problem.Cause = "syntax error: the line ends in a backslash, but nothing follows"
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !strings.HasSuffix(text, `\`) {
			closer := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(text[r.Word.Pos().Offset():r.Word.End().Offset()])
			problem.Line = int(r.Pos().Line())
			problem.closers = append(problem.closers, strings.TrimSpace(closer))
			problem.Cause = "syntax error: the here-document is never closed by a line that says " + closer
		}
	}
	return problem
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
		words = append(words, word.Lit())
		if word.Lit() == "" {
			return nil
		}
	}
	return words
}

// Programs names the programs that the script may run, without its own functions. A name that needs
// expanding is "".
func (s *Script) Programs() (names []string) {
	functions := map[string]bool{}
	for _, statement := range s.statements {
		for node := range syntax.Preorder(statement) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				names = append(names, programName(call.Args[0]))
			} else if definition, ok := node.(*syntax.FuncDecl); ok && definition.Name != nil {
				functions[definition.Name.Value] = true
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return functions[name] })
}

func programName(word *syntax.Word) string {
	var name strings.Builder
	for node := range syntax.Preorder(word) {
		switch part := node.(type) {
		case *syntax.Lit:
			name.WriteString(part.Value)
		case *syntax.SglQuoted:
			name.WriteString(part.Value)
		case *syntax.ParamExp, *syntax.CmdSubst:
			return ""
		}
	}
	return path.Base(name.String())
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
	// Bare, a curly quote or a long dash would be taken for a mistake.
	if quoted == text && strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) }) {
		return "'" + text + "'"
	}
	return quoted
}

func vet(file *syntax.File) (problem *SyntaxError) {
	depth := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if problem != nil {
			return false
		}
		if depth >= maxTreeDepth || tooManyBraces(node) {
			problem = &SyntaxError{Line: 1, Cause: errTooDeep.Error()}
		} else if feature := unsupported(node); feature != "" {
			problem = &SyntaxError{Line: int(node.Pos().Line()), Cause: "this shell does not support " + feature}
		}
		depth++
		return true
	})
	return problem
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
	case *syntax.CoprocClause:
		return "coproc"
	case *syntax.ProcSubst:
		if n.Op != syntax.CmdIn {
			return ">(command); use a pipe or a file"
		}
	case *syntax.ExtGlob:
		return "extended globs"
	case *syntax.CmdSubst:
		if n.TempFile || n.ReplyVar {
			return "${ command; }; use $(command)"
		}
	case *syntax.ParamExp:
		if n.Param != nil && n.Param.Value == "PIPESTATUS" {
			return "PIPESTATUS; use set -o pipefail"
		}
	case *syntax.DeclClause:
		if n.Variant.Value == "nameref" {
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
