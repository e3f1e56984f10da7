package justfile

import (
	"slices"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// evaluator evaluates the expressions of one line, within one budget.
type evaluator struct {
	*invocation
	meter  *engine.Meter
	locals engine.Vars
	file   *source.File
	depth  int
}

func (e *evaluator) interpolate(text lex.Text) value.Value {
	return engine.Interpolate(e.meter, text, "{{", "}}", func(inside lex.Text) value.Value {
		if inside.HasPrefix("{{") {
			return value.Concat(inside.Span(), inside.Value(), value.Literal("}}"))
		}
		tokens, _ := dialect.Scan(inside) // what does not scan is unknown
		return e.eval(tokens)
	})
}

func (e *evaluator) eval(tokens lex.Tokens) value.Value {
	if e.depth >= source.MaxNesting || !e.meter.Spend(len(tokens)) {
		return engine.Spent(tokens.Span())
	}
	e.depth++
	defer func() { e.depth-- }()
	var parts []value.Value
	for rest := tokens; len(rest) > 0; {
		var part value.Value
		switch {
		case rest[0].Is("+", "\n"):
			rest = rest[1:]
		case rest[0].Is("/"):
			part, rest = rest[0].Value(), rest[1:]
		case rest[0].Is("if"):
			part, rest = e.conditional(rest), nil
		default:
			part, rest = e.operand(rest)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 || tokens.Has("||", "&&") {
		return value.NewOpaque("expression", tokens.Span())
	}
	return e.meter.Concat(tokens.Span(), parts...)
}

func (e *evaluator) operand(tokens lex.Tokens) (value.Value, lex.Tokens) {
	switch first := tokens[0]; {
	case first.Kind == lex.Group:
		return e.eval(first.Children), tokens[1:]
	case first.Kind == lex.String && first.Opener[0] == '`':
		return e.run.Capture(first.Inside().Value(), e.step), tokens[1:]
	case first.Kind == lex.String && first.Opener[0] == '"':
		return engine.Unescape(e.meter, first.Inside()), tokens[1:]
	case first.Kind == lex.String:
		return first.Inside().Value(), tokens[1:]
	case tokens.At(1).Opens("("):
		return e.function(first, tokens[1].Children.Split(",")).OrOpaque(first.String()+"()", first.Span()), tokens[2:]
	}
	if local, ok := e.locals[tokens[0].String()]; ok {
		return local, tokens[1:]
	}
	return e.variable(tokens[0].String(), tokens[0].Span()), tokens[1:]
}

func (e *evaluator) variable(name string, at source.Span) value.Value {
	if held, ok := e.values[name]; ok {
		return held
	}
	e.values[name] = value.NewOpaque(name, at) // the value within a cycle
	if expression, ok := e.module.variables[name]; ok {
		global := *e
		global.locals = nil
		e.values[name] = global.eval(expression)
	}
	return e.values[name]
}

func (e *evaluator) conditional(tokens lex.Tokens) value.Value {
	if then := slices.IndexFunc(tokens, func(t lex.Token) bool { return t.Opens("{") }); then > 0 {
		left, operator, right := tokens[1:then].Cut("==", "!=")
		_, _, otherwise := tokens[then:].Cut("else")
		switch engine.Equal(e.eval(left), e.eval(right), operator.Is("=="), tokens.Span()).Truth() {
		case value.Yes:
			return e.eval(tokens[then].Children)
		case value.No:
			return e.eval(otherwise)
		case value.Maybe:
		}
	}
	return value.NewOpaque("choice", tokens.Span())
}

// function returns the result of a built-in function, or Absent when it is not known.
func (e *evaluator) function(name lex.Token, expressions []lex.Tokens) value.Value {
	args := make([]value.Value, len(expressions), len(expressions)+2)
	for i, expression := range expressions {
		args[i] = e.eval(expression)
	}
	first, second := args[:2][0], args[:2][1]
	switch name.String() {
	case "justfile_directory", "justfile_dir":
		return engine.DirOf(e.top).Value()
	case "source_directory", "source_dir", "module_directory", "module_dir":
		return engine.DirOf(e.file).Value()
	case "justfile":
		return value.RepoPath(e.top.Path).Value()
	case "invocation_directory", "invocation_dir", "invocation_directory_native":
		return e.from.Value()
	case "home_directory", "home_dir":
		return value.Home.Value()
	case "just_executable":
		return value.Literal("just")
	case "env", "env_var", "env_var_or_default":
		return e.step.Env.Get(first.KnownText()).Or(engine.Default(first.KnownText(), second))
	case "absolute_path", "canonicalize":
		return e.step.Dir.Resolve(first).Value()
	case "parent_directory", "parent_dir":
		return e.step.Dir.Resolve(first).Dir().Value()
	case "join":
		return e.meter.Join(name.Span(), "/", args)
	case "quote":
		return e.meter.Concat(name.Span(), value.Literal("'"), first, value.Literal("'"))
	case "clean", "require":
		return first
	case "trim":
		return first.Trim(" \t\n")
	}
	return value.Value{}
}
