package taskfile

import (
	"slices"
	"strings"
	"text/template/parse"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// template renders the part of Go's template language that Taskfiles commonly use.
type template struct {
	text  lex.Text
	vars  value.Env
	meter *engine.Meter
}

func render(run *engine.Run, v value.Value, vars value.Env) value.Value {
	if !strings.Contains(v.KnownText(), "{{") {
		return v
	}
	t := template{lex.Of(v), vars, run.Meter()}
	text := t.text.String()
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if strings.Count(text, "{{")+strings.Count(text, "(") > 2*source.MaxNesting || !t.meter.Spend(len(text)) {
		return engine.Spent(v.Span())
	}
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return value.NewOpaque("template", v.Span())
	}
	return t.list(tree.Root)
}

// site is where the action around a node is written.
func (t template) site(node parse.Node) source.Span {
	start := strings.LastIndex(t.text.Sub(0, int(node.Position())).String(), "{{")
	action, _, _ := t.text.From(start).Cut("}}")
	return t.text.Sub(start, start+action.Len()+len("}}")).Span()
}

func (t template) list(list *parse.ListNode) value.Value {
	if list == nil {
		return value.Literal("")
	}
	var parts []value.Value
	for _, node := range list.Nodes {
		var part value.Value
		switch node := node.(type) {
		case *parse.TextNode:
			parts = append(parts, t.text.Sub(int(node.Pos), int(node.Pos)+len(node.Text)).Value())
			continue
		case *parse.ActionNode:
			part = t.pipeline(node.Pipe)
		case *parse.IfNode:
			part = t.choose(node)
		}
		name := strings.Trim(t.site(node).FirstLine().Text(), "{}. ")
		parts = append(parts, t.meter.Pay(part.OrOpaque(name, t.site(node))).Interpolated(t.site(node)))
	}
	return t.meter.Concat(t.text.Span(), parts...)
}

func (t template) choose(node *parse.IfNode) value.Value {
	tested := t.pipeline(node.Pipe)
	switch truth, isBool := tested.Bool(); {
	case isBool && !truth || engine.IsEmpty(tested) == value.Yes:
		return t.list(node.ElseList)
	case engine.IsEmpty(tested) == value.No:
		return t.list(node.List)
	}
	return value.Value{}
}

// pipeline returns Absent for a variable that nothing sets.
func (t template) pipeline(pipe *parse.PipeNode) value.Value {
	var result value.Value
	for i, command := range pipe.Cmds {
		var args []value.Value
		for _, arg := range command.Args[1:] {
			args = append(args, t.operand(arg))
		}
		if i > 0 {
			args = append(args, result)
		}
		if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = t.function(name, args)
		} else {
			result = t.operand(command.Args[0])
		}
	}
	return result
}

func (t template) operand(node parse.Node) value.Value {
	switch node := node.(type) {
	case *parse.FieldNode:
		found := t.vars.Get(node.Ident[0])
		for _, key := range node.Ident[1:] {
			found = found.Get(key)
		}
		return found
	case *parse.StringNode:
		return value.NewText(node.Text, t.text.Sub(int(node.Pos), int(node.Pos)+len(node.Quoted)).Span())
	case *parse.NumberNode, *parse.BoolNode:
		return value.NewText(node.String(), t.site(node))
	case *parse.PipeNode:
		return t.pipeline(node)
	}
	return value.NewOpaque("template", t.site(node))
}

func (t template) function(name *parse.IdentifierNode, args []value.Value) value.Value {
	at := t.site(name)
	switch {
	case name.Ident == "default" && len(args) == 2 && engine.IsEmpty(args[1]) == value.Yes:
		return engine.Default("default", args[0])
	case name.Ident == "default" && len(args) == 2:
		return args[1]
	case (name.Ident == "eq" || name.Ident == "ne") && len(args) == 2:
		return engine.Equal(args[0], args[1], name.Ident == "eq", at)
	case len(args) == 0 || slices.Contains(args, value.Value{}):
	case name.Ident == "joinPath":
		return t.meter.Join(at, "/", args)
	case name.Ident == "toSlash" || name.Ident == "fromSlash" || name.Ident == "trim":
		return args[0].Trim(" \t\n")
	case name.Ident == "shellQuote" || name.Ident == "q" || name.Ident == "squote" || name.Ident == "quote":
		return t.meter.Concat(at, value.Literal("'"), args[0], value.Literal("'"))
	}
	return value.NewOpaque(name.Ident, at)
}
