package jenkins

import (
	"slices"
	"strings"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/source/textutil"
	"seamlint/internal/value"
)

// unfollowed holds the operators whose result is left unknown. The steps in their operands still run.
var unfollowed = []string{"||", "&&", "!", "<", ">", "<=", ">=", "=~", "==~", "-", "*", "/"}

// eval evaluates an expression, running the steps in it. What is not followed is unknown.
func (f frame) eval(tokens lex.Tokens) value.Value {
	if len(tokens) == 0 {
		return value.Value{}
	}
	if f.depth++; f.depth > source.MaxNesting || !f.run.Meter().Spend(len(tokens)) {
		return engine.Spent(tokens.Span())
	}
	var result value.Value
	left, operator, right := tokens.Cut("==", "!=")
	switch {
	case tokens.Has("?", "?:"):
		result = f.choose(tokens)
	case tokens.Has(unfollowed...):
		for _, term := range tokens.Split(unfollowed...) {
			f.eval(term)
		}
	case operator.Kind != lex.None:
		result = engine.Equal(f.eval(left), f.eval(right), operator.Is("=="), tokens.Span())
	case tokens.Has("+"):
		result = f.add(tokens)
	default:
		result = f.postfix(tokens)
	}
	return result.OrOpaque(tokens[0].Sub(0, 40).String(), tokens.Span())
}

func (f frame) choose(tokens lex.Tokens) value.Value {
	test, operator, rest := tokens.Cut("?", "?:")
	tested := f.eval(test)
	if operator.Is("?:") {
		if engine.IsEmpty(tested) == value.Yes {
			return f.eval(rest)
		}
		return tested
	}
	then, colon, otherwise := rest.Cut(":")
	switch {
	case colon.Kind == lex.None:
	case tested.Truth() == value.Yes:
		return f.eval(then).Inheriting(tested)
	case tested.Truth() == value.No:
		return f.eval(otherwise).Inheriting(tested)
	}
	return value.Value{}
}

func (f frame) add(tokens lex.Tokens) value.Value {
	var parts []value.Value
	for _, term := range tokens.Split("+") {
		parts = append(parts, f.eval(term).Interpolated(term.Span()))
	}
	if f.evalsToNumber(tokens[0]) {
		return value.Value{}
	}
	return f.run.Meter().Concat(tokens.Span(), parts...)
}

func (f frame) evalsToNumber(token lex.Token) bool {
	return token.Kind == lex.Word && f.word(token).Kind() == value.Number
}

// postfix evaluates an operand and the methods that are called on it.
func (f frame) postfix(tokens lex.Tokens) value.Value {
	result, rest := f.operand(tokens)
	for ; len(rest) > 0; rest = rest.From(2) {
		switch {
		case rest[0].Is(".trim"):
			result = result.Trim(" \t\n")
		case rest[0].Is(".stripIndent"):
			text := lex.Of(result).TrimLeft("\n")
			result = engine.Dedent(f.run.Meter(), text, text.Indent())
		case !rest[0].Is(".toString", ".toInteger", ".toBoolean"):
			return value.NewDerived(rest[0].Sub(0, 40).String(), tokens.Span(), result)
		}
	}
	return result
}

func (f frame) operand(tokens lex.Tokens) (value.Value, lex.Tokens) {
	switch first := tokens[0]; {
	case first.Kind == lex.String && first.Opener[0] == '"':
		return f.interpolate(first.Inside()), tokens[1:]
	case first.Kind == lex.String:
		return engine.Unescape(f.run.Meter(), first.Inside()), tokens[1:]
	case first.Opens("("):
		return f.eval(first.Children), tokens[1:]
	case first.Opens("["):
		return f.collection(first), tokens[1:]
	case first.Kind != lex.Word:
		return value.Value{}, nil
	case tokens.At(1).Opens("(") && !tokens.At(2).Opens("{"):
		return f.call(parseCall(tokens[:2])), tokens[2:]
	case len(tokens) > 1 && !tokens[1].Opens("[") && tokens[1].Kind != lex.Operator && !tokens[1].Is("as", "in", "instanceof") &&
		!first.Is("new"):
		return f.call(parseCall(tokens)), nil
	}
	return f.word(tokens[0]), tokens[1:]
}

func (f frame) collection(group lex.Token) value.Value {
	var items []value.Value
	var entries []value.Entry
	for _, member := range group.Children.Split(",") {
		if member.At(1).Is(":") {
			entries = append(entries, value.NewEntry(member[0].Inside().Value(), f.eval(member[2:])))
		} else {
			items = append(items, f.eval(member))
		}
	}
	if entries != nil {
		return f.run.Meter().Pay(value.NewMap(entries, group.Span()))
	}
	return f.run.Meter().Pay(value.NewList(items, group.Span()))
}

// word returns the value of a number or a dotted name, or Absent.
func (f frame) word(token lex.Token) value.Value {
	if number, ok := token.Value().Int(); ok {
		return value.NewInt(number, token.Span())
	}
	keys := strings.Split(token.String(), ".")
	switch {
	case token.Is("true", "false"):
		return value.NewBool(token.Is("true"), token.Span())
	case len(keys) == 2 && keys[0] == "params":
		return f.parameters[keys[1]]
	case len(keys) == 2 && keys[0] == "env":
		return f.getenv(keys[1])
	}
	return f.locals[keys[0]].Or(f.globals[keys[0]]).Or(f.getenv(keys[0])).Dig(keys[1:]...)
}

// interpolate evaluates the text of a double-quoted string.
func (f frame) interpolate(text lex.Text) value.Value {
	meter := f.run.Meter()
	var parts []value.Value
	done := 0
	for i := 0; i < text.Len() && !meter.IsSpent(); i++ {
		switch text.String()[i] {
		case '\\':
			i++
		case '$':
			if expression, rest := placeholder(text.From(i + 1)); len(expression) > 0 {
				site := text.Sub(i, text.Len()-rest.Len())
				parts = append(parts, engine.Unescape(meter, text.Sub(done, i)), meter.Pay(f.eval(expression)).Interpolated(site.Span()))
				done = i + site.Len()
				i = done - 1
			}
		}
	}
	return meter.Concat(text.Span(), slices.Concat(parts, []value.Value{engine.Unescape(meter, text.From(done))})...)
}

// placeholder reads what follows a dollar sign: `{expression}` or a dotted name.
func placeholder(text lex.Text) (expression lex.Tokens, rest lex.Text) {
	if text.HasPrefix("{") {
		expression, rest, _ = groovy.ScanBraces(text) // the string was scanned whole, so this cannot fail
		return expression, rest
	}
	s, end := text.String(), 0
	for end < len(s) && (textutil.IsNameByte(s[end]) || end > 0 && s[end] == '.' && end+1 < len(s) && textutil.IsNameByte(s[end+1])) {
		end++
	}
	if end == 0 {
		return nil, text
	}
	return lex.Tokens{{Kind: lex.Word, Text: text.Sub(0, end)}}, text.From(end)
}
