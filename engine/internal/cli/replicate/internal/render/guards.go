package render

import (
	"fmt"
	"reflect"
	"text/template"
	"text/template/parse"
)

// limitError is a limit that a guard found passed, worded as the library words its own errors.
type limitError struct {
	site  site
	cause error
}

func (e *limitError) Error() string {
	location, _ := e.site.tree.ErrorContext(e.site.node)
	return fmt.Sprintf("template: %s: executing %q at <%s>: %v", location, e.site.tree.Name, e.site.source, e.cause)
}

// site is a place in a template, with its source from before any guard was added.
type site struct {
	tree   *parse.Tree
	node   parse.Node
	source string
}

func (s site) explain(cause error) error {
	if cause == nil {
		return nil
	}
	return &limitError{s, cause}
}

// guards adds to one parse tree the calls that count its work. Their functions are registered after
// parsing, so a template cannot name them itself.
type guards struct {
	tree      *parse.Tree
	used      *budget
	functions template.FuncMap
}

func addGuards(parsed *template.Template, used *budget) {
	functions := template.FuncMap{}
	for _, named := range parsed.Templates() {
		g := guards{named.Tree, used, functions}
		root := named.Root
		bodyBytes := g.list(root, 1)
		start := site{named.Tree, root, named.Name()}
		prepend(root, g.action(start, func() error { return used.spend(bodyBytes) }))
	}
	parsed.Funcs(functions)
}

// list guards the nodes of a list that is so many levels deep in its template. It returns the work that
// one pass over them counts as, apart from the values that they handle.
func (g guards) list(list *parse.ListNode, levels int) (bodyBytes int) {
	if list == nil {
		return 0
	}
	g.used.deepestBlock = max(g.used.deepestBlock, levels)
	var guarded []parse.Node
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			bodyBytes += g.pipeline(n.Pipe)
		case *parse.IfNode:
			bodyBytes += g.branch(&n.BranchNode, levels)
		case *parse.WithNode:
			bodyBytes += g.branch(&n.BranchNode, levels)
		case *parse.RangeNode:
			bodyBytes += g.loop(n, levels)
		case *parse.TemplateNode:
			enter, leave := g.call(n, levels)
			guarded = append(guarded, enter, n, leave)
			bodyBytes += stepBytes + len(n.Name) + g.pipeline(n.Pipe)
			continue
		}
		guarded = append(guarded, node)
	}
	list.Nodes = guarded
	return bodyBytes
}

func (g guards) branch(n *parse.BranchNode, levels int) (bodyBytes int) {
	return g.pipeline(n.Pipe) + max(g.list(n.List, levels+1), g.list(n.ElseList, levels+1))
}

func (g guards) loop(n *parse.RangeNode, levels int) (bodyBytes int) {
	at := g.siteOf(n.Pipe)
	turnBytes := g.list(n.List, levels+1)
	prepend(n.List, g.action(at, func() error { return g.used.turn(turnBytes) }))
	return g.pipeline(n.Pipe) + g.list(n.ElseList, levels+1)
}

// call returns the actions that go before and after a call of a named template.
func (g guards) call(n *parse.TemplateNode, levels int) (enter, leave parse.Node) {
	at := g.siteOf(n)
	enter = g.action(at, func() error { return g.used.enter(levels) })
	leave = g.action(at, func() error {
		g.used.depth -= levels
		return nil
	})
	return enter, leave
}

// pipeline counts the values that an action's functions take and return. The built-in functions cannot be
// wrapped, and to compare two long strings is work too.
func (g guards) pipeline(pipe *parse.PipeNode) (bodyBytes int) {
	if pipe == nil {
		return 0
	}
	at := g.siteOf(pipe)
	count := g.register(at, func(value reflect.Value) (reflect.Value, error) {
		return value, at.explain(g.used.spendOn(value))
	})
	g.used.deepestPipeline = max(g.used.deepestPipeline, countValues(pipe, count))
	return stepBytes + len(at.source)
}

// countValues turns `$a | f $b` into `$a | count | f (count $b) | count`. It returns how deep the
// parentheses are nested.
func countValues(pipe *parse.PipeNode, count parse.Node) (depth int) {
	var counted []*parse.CommandNode
	for position, command := range pipe.Cmds {
		_, isCall := command.Args[0].(*parse.IdentifierNode)
		for i, word := range command.Args {
			if inner := pipelineIn(word); inner != nil {
				depth = max(depth, 1+countValues(inner, count))
			}
			if isCall && i > 0 {
				command.Args[i] = pipelineOf(count, word)
			}
		}
		counted = append(counted, command)
		if isCall || position < len(pipe.Cmds)-1 {
			counted = append(counted, commandOf(count))
		}
	}
	pipe.Cmds = counted
	return depth
}

// pipelineIn returns the pipeline of `(…)` or `(…).Field`, and nil for any other word.
func pipelineIn(word parse.Node) *parse.PipeNode {
	if chain, isChain := word.(*parse.ChainNode); isChain {
		word = chain.Node
	}
	pipe, _ := word.(*parse.PipeNode)
	return pipe
}

// action returns an action that runs a check and prints nothing.
func (g guards) action(at site, check func() error) parse.Node {
	name := g.register(at, func() (string, error) { return "", at.explain(check()) })
	return &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipelineOf(name)}
}

// register gives a function a name of its own, and returns the word that calls it.
func (g guards) register(at site, function any) parse.Node {
	name := fmt.Sprint("guard", len(g.functions))
	g.functions[name] = function
	return parse.NewIdentifier(name).SetTree(g.tree).SetPos(at.node.Position())
}

func (g guards) siteOf(node parse.Node) site { return site{g.tree, node, node.String()} }

func prepend(list *parse.ListNode, node parse.Node) {
	list.Nodes = append([]parse.Node{node}, list.Nodes...)
}

func commandOf(words ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: words}
}

func pipelineOf(words ...parse.Node) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{commandOf(words...)}}
}
