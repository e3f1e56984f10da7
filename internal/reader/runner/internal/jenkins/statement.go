package jenkins

import (
	"strings"

	"seamlint/internal/handoff/flow"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/source/textutil"
	"seamlint/internal/value"
)

// frame is the circumstances of a statement. A block changes its own copy.
type frame struct {
	*build
	step   flow.Step
	locals engine.Vars
	depth  int
}

func (f frame) getenv(name string) value.Value {
	return f.step.Env.Get(name).Or(f.assigned[name]).Or(f.parameters[name])
}

// external returns the step for a program, with the whole environment as it is now.
func (f frame) external() flow.Step {
	step, scoped, global := f.step, f.step.Env, f.assigned.Over(f.parameters.Over(nil))
	f.run.Afford(step, 8*(len(f.assigned)+len(f.parameters)))
	step.Env = func(name string) value.Value { return scoped.Get(name).Or(global.Get(name)) }
	return step
}

func (f frame) guarded(guards ...flow.Guard) frame {
	f.step = engine.Guarded(f.step, guards...)
	return f
}

func (f frame) looped(at source.Span, retries bool) frame {
	f.step = engine.Looped(f.step, at, retries)
	return f
}

// block runs statements, and returns the value of the last.
func (f frame) block(tokens lex.Tokens) (last value.Value) {
	if f.depth++; f.depth > source.MaxNesting || !f.run.Afford(f.step, 8*len(tokens)) {
		return value.Value{}
	}
	for _, statement := range statements(tokens) {
		last = f.statement(statement)
	}
	return last
}

func (f frame) statement(tokens lex.Tokens) value.Value {
	first := tokens[0]
	f.step.At = tokens.Span().FirstLine()
	target, operator, expression := tokens.Cut("=", "+=")
	switch {
	case first.Is("case", "default"):
		_, _, rest := tokens.Cut(":")
		f.block(rest)
	case first.Is("import", "package", "@", "break", "continue", "throw") || isDefinition(tokens):
	case first.Is("if"):
		f.branch(tokens)
	case first.Is("switch"):
		f.cases(tokens.At(2))
	case first.Is("try"):
		f.try(tokens)
	case first.Is("while", "for"):
		f.loop(tokens)
	case first.Is("return"):
		f.returned = engine.Either("result", f.returned, f.eval(tokens[1:]))
	case operator.Kind != lex.None && len(target) > 0:
		f.assign(target, operator, expression)
	case first.Is("def"):
	case tokens.At(len(tokens)-2).Is(".each", ".eachWithIndex"):
		f.each("it", f.eval(tokens[:len(tokens)-2]), tokens[len(tokens)-1])
	case first.Kind == lex.Word && (len(tokens) == 1 || tokens[1].Kind != lex.Operator && !tokens.At(2).HasPrefix(".")):
		return f.call(parseCall(tokens))
	default:
		return f.eval(tokens)
	}
	return value.Value{}
}

func (f frame) assign(target lex.Tokens, operator lex.Token, expression lex.Tokens) {
	last := target[len(target)-1]
	name, isEnv := strings.CutPrefix(last.String(), "env.")
	if len(expression) == 1 && expression[0].Opens("{") {
		parameters, arrow, body := expression[0].Children.Cut("->")
		if arrow.Kind == lex.None {
			parameters, body = nil, parameters
		}
		f.functions[name] = lex.Tokens{{Children: parameters}, {Children: body}}
		if last.Kind == lex.Group { // a branch for parallel
			f.guarded(flow.Guard{Choice: target[0].Span(), Arm: last.Start}).block(body)
		}
		return
	}
	assigned, into := f.eval(expression), f.globals
	if _, local := f.locals[name]; isEnv {
		into = f.assigned
	} else if local || len(target) > 1 {
		into = f.locals
	}
	if operator.Is("+=") {
		assigned = f.run.Meter().Concat(expression.Span(), f.word(last).OrOpaque(name, last.Span()), assigned)
	}
	if len(f.step.Guards) > 0 && len(target) == 1 && engine.IsEmpty(into[name]) != value.Yes {
		assigned = engine.Either(name, into[name], assigned)
	}
	into[name] = assigned
}

func bodyOf(tokens lex.Tokens) lex.Tokens {
	if tokens.At(0).Opens("{") {
		return tokens[0].Children
	}
	return tokens
}

// branch runs both arms of an if, unless its condition is settled.
func (f frame) branch(tokens lex.Tokens) {
	test := tokens.At(1)
	then, _, otherwise := tokens.From(2).Cut("else")
	tested := f.eval(test.Children)
	for arm, body := range []lex.Tokens{then, otherwise} {
		if truth, isBool := tested.Bool(); isBool && engine.IsSettled(tested) {
			if truth == (arm == 0) {
				f.block(bodyOf(body))
			}
			continue
		}
		f.guarded(flow.Guard{Choice: tokens[0].Span(), Arm: arm}).guarded(f.conditions.Guards(test.Children, arm == 0)...).block(bodyOf(body))
	}
}

func (f frame) cases(body lex.Token) {
	for arm, tokens := range body.Children.Split("case", "default") {
		_, _, rest := tokens.Cut(":")
		f.guarded(flow.Guard{Choice: body.Span(), Arm: arm}).block(rest)
	}
}

func (f frame) try(tokens lex.Tokens) {
	handlers, _, cleanup := tokens.From(2).Cut("finally")
	tried := f
	if len(handlers) > 0 && !textutil.ContainsAny(handlers.Text().String(), "throw", "error", "FAILURE", "sh ", "sh(") && f.step.Loop == nil {
		tried.step.FailureIgnored = handlers[0].Span()
	}
	tried.block(tokens.At(1).Children)
	for arm, handler := range handlers {
		if handler.Opens("{") {
			f.guarded(flow.Guard{Choice: tokens[0].Span(), Arm: arm}).block(handler.Children)
		}
	}
	f.block(bodyOf(cleanup))
}

func (f frame) loop(tokens lex.Tokens) {
	header, body := tokens.At(1).Children, tokens.From(2)
	if name, in, list := header.Cut("in", ":"); in.Kind != lex.None && !textutil.ContainsAny(body.Text().String(), "break") {
		f.each(name.At(len(name)-1).String(), f.eval(list), lex.Token{Text: body.Text(), Children: bodyOf(body)})
		return
	}
	inner := f.looped(tokens[0].Span(), tokens[0].Is("while") || textutil.ContainsAny(body.Text().String(), "break", "return"))
	if tokens[0].Is("while") {
		inner.eval(header)
	}
	inner.block(bodyOf(body))
}

// each runs a closure for each member of a list, or once for an unknown one.
func (f frame) each(name string, list value.Value, closure lex.Token) {
	body := closure.Children
	if parameters, arrow, rest := body.Cut("->"); arrow.Kind != lex.None && !parameters.Has("\n") {
		name, body = parameters.At(0).String(), rest
	}
	items := list.Items()
	if len(items) == 0 {
		items = []value.Value{value.NewDerived(name, closure.Span(), list)}
	}
	inner := f.looped(closure.Span().FirstLine(), false)
	for _, item := range items {
		f.locals[name] = item
		inner.block(body)
	}
}

// callFunction runs a function that the file defines.
func (f frame) callFunction(definition lex.Tokens, c call) (result value.Value) {
	var args []value.Value
	if len(c.named) > 0 {
		args = append(args, f.arguments(c).Map())
	}
	for _, arg := range c.positional {
		args = append(args, f.eval(arg))
	}
	f.run.Call(c.name.Span(), "", f.step, func() {
		outer := f.returned
		f.returned = value.Value{}
		last := f.bind(definition[0].Children, args, c.body).block(definition[1].Children)
		result, f.returned = f.returned.Or(last), outer
	})
	return result
}

// bind returns the frame of a function. A closure that follows the call is its last argument.
func (f frame) bind(parameters lex.Tokens, args []value.Value, closure lex.Token) frame {
	f.locals = engine.Vars{}
	for i, parameter := range parameters.Split(",") {
		declared, _, fallback := parameter.Cut("=")
		name := declared.At(len(declared) - 1).String()
		switch {
		case i < len(args):
			f.locals[name] = args[i]
		case closure.Kind == lex.Group && fallback == nil:
			f.functions[name] = lex.Tokens{{}, closure}
		default:
			f.locals[name] = f.eval(fallback)
		}
	}
	return f
}

func (f frame) arguments(c call) engine.Vars {
	args := engine.Vars{}
	for _, arg := range c.named {
		args[arg.key.Inside().String()] = f.eval(arg.expression)
	}
	return args
}
