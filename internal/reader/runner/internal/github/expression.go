package github

import (
	"slices"
	"strconv"
	"strings"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/value"
	"seamlint/internal/value/yamltree"
)

var dialect = lex.Dialect{WordBytes: ".-*", Quotes: []string{"'"}, RawQuotes: "'"}

// contexts is what expressions can see at one point of a workflow.
type contexts struct {
	run                   *engine.Run
	env                   value.Env
	inputs, matrix, needs value.Value
	steps                 engine.Vars
	workspace, actionPath value.Path
}

// expand replaces each ${{ }} in a value.
func (c contexts) expand(v value.Value) value.Value {
	if !strings.Contains(v.KnownText(), "${{") {
		return v
	}
	meter := c.run.Meter()
	return engine.Interpolate(meter, lex.Of(v), "${{", "}}", func(inside lex.Text) value.Value {
		return c.eval(meter, scan(inside))
	})
}

// structure is expand for a value that may be one expression, which gives a list or a mapping.
func (c contexts) structure(v value.Value) value.Value {
	if v.Kind() != value.String {
		return v
	}
	return c.eval(c.run.Meter(), condition(v))
}

// expandAll expands the members of a mapping.
func (c contexts) expandAll(mapping value.Value) engine.Vars {
	vars := engine.Vars{}
	for _, entry := range mapping.Entries() {
		vars[entry.Key] = c.expand(entry.Value).Or(value.Literal(""))
	}
	return vars
}

// scan returns the tokens of an expression, or none if it is malformed.
func scan(text lex.Text) lex.Tokens {
	tokens, _ := dialect.Scan(text)
	return slices.DeleteFunc(tokens, func(t lex.Token) bool { return t.Is("\n") })
}

// condition returns the tokens of an if, whose ${{ }} is optional.
func condition(v value.Value) lex.Tokens {
	text := lex.Of(v).Trim()
	if text.HasPrefix("${{") && strings.HasSuffix(text.String(), "}}") {
		text = text.Sub(len("${{"), text.Len()-len("}}"))
	}
	return scan(text)
}

func truthOf(v value.Value) value.Truth {
	if text := v.KnownText(); text == "false" || text == "0" {
		return value.No
	}
	switch engine.IsEmpty(v) {
	case value.Yes:
		return value.No
	case value.No:
		return value.Yes
	default:
		return value.Maybe
	}
}

func (c contexts) eval(meter *engine.Meter, tokens lex.Tokens) value.Value {
	var result value.Value
	left, operator, right := tokens.Cut("==", "!=")
	switch {
	case len(tokens) == 0 || !meter.Spend(len(tokens)):
	case tokens.Has("||"):
		result = c.logic(meter, tokens.Split("||"), value.Yes)
	case tokens.Has("&&"):
		result = c.logic(meter, tokens.Split("&&"), value.No)
	case operator.Kind != lex.None && !right.Has("==", "!="):
		result = engine.Equal(folded(c.eval(meter, left)), folded(c.eval(meter, right)), operator.Is("=="), tokens.Span())
	case tokens[0].Is("!") && !tokens.At(1).Is("!"):
		if operand := c.eval(meter, tokens[1:]); truthOf(operand) != value.Maybe {
			result = value.NewBool(truthOf(operand) == value.No, tokens.Span()).Inheriting(operand)
		}
	default:
		result = c.operand(meter, tokens)
	}
	return result.OrOpaque(tokens.Text().String(), tokens.Span())
}

// folded prepares a value for a comparison, which ignores case.
func folded(v value.Value) value.Value {
	if text, known := v.Text(); known {
		return value.NewText(strings.ToLower(text), v.Span()).Inheriting(v)
	}
	return v
}

// logic returns the first term whose truth is stop, or else the last.
func (c contexts) logic(meter *engine.Meter, terms []lex.Tokens, stop value.Truth) value.Value {
	var result value.Value
	for i, term := range terms {
		result = c.eval(meter, term).Inheriting(result)
		switch truth := truthOf(result); {
		case truth == stop:
			return result
		case truth == value.Maybe && i < len(terms)-1:
			c.logic(meter, terms[i+1:], stop) // for the files that they test
			return value.Value{}
		}
	}
	return result
}

func (c contexts) operand(meter *engine.Meter, tokens lex.Tokens) value.Value {
	first := tokens[0]
	if number, err := strconv.Atoi(first.String()); err == nil && len(tokens) == 1 {
		return value.NewInt(number, first.Span())
	}
	switch {
	case len(tokens) == 1 && first.Kind == lex.String:
		return first.Inside().Value()
	case len(tokens) == 1 && first.Opens("("):
		return c.eval(meter, first.Children)
	case len(tokens) == 1 && first.Is("true", "false"):
		return value.NewBool(first.Is("true"), first.Span())
	case len(tokens) == 2 && strings.EqualFold(first.String(), "fromJSON"):
		if text := c.eval(meter, tokens[1].Children); text.IsKnown() && meter.Spend(text.Size()) {
			parsed, _ := yamltree.Parse(value.NewDoc(text), yamltree.Plain) // what does not parse is unknown
			return parsed
		}
		return value.Value{}
	case len(tokens) == 2 && strings.EqualFold(first.String(), "hashFiles"):
		for _, pattern := range tokens[1].Children.Split(",") {
			c.run.World.Files().NoteTest(c.workspace.Resolve(c.eval(meter, pattern)), pattern.Span())
		}
		return value.Value{}
	case len(tokens) == 2 && first.Is("format"):
		return c.format(meter, tokens[1].Children.Split(","))
	}
	var keys []string
	for _, token := range tokens {
		switch {
		case token.Kind == lex.Word:
			keys = append(keys, strings.Split(strings.TrimPrefix(token.String(), "."), ".")...)
		case token.Opens("["):
			keys = append(keys, c.eval(meter, token.Children).KnownText())
		default:
			return value.Value{}
		}
	}
	return c.lookup(keys)
}

func (c contexts) format(meter *engine.Meter, args []lex.Tokens) value.Value {
	if len(args) == 0 {
		return value.Value{}
	}
	return engine.Interpolate(meter, lex.Of(c.eval(meter, args[0])), "{", "}", func(inside lex.Text) value.Value {
		if i, err := strconv.Atoi(inside.String()); err == nil && i >= 0 && i < len(args)-1 {
			return c.eval(meter, args[i+1])
		}
		return value.NewOpaque("format()", inside.Span())
	})
}

func (c contexts) lookup(keys []string) value.Value {
	if len(keys) < 2 {
		return value.Value{}
	}
	switch keys[0] {
	case "env":
		return c.env.Get(keys[1])
	case "inputs":
		return c.inputs.Dig(keys[1:]...)
	case "matrix":
		return c.matrix.Dig(keys[1:]...)
	case "needs", "jobs":
		return c.needs.Dig(keys[1:]...)
	case "steps":
		return c.steps[keys[1]].Dig(keys[2:]...)
	}
	switch dotted := strings.Join(keys, "."); {
	case dotted == "github.workspace":
		return c.workspace.Value()
	case dotted == "github.action_path":
		return c.actionPath.Value()
	case dotted == "runner.temp":
		return runnerTemp.Value()
	case strings.HasPrefix(dotted, "github.event.inputs."):
		return c.inputs.Dig(keys[3:]...)
	}
	return value.Value{}
}
