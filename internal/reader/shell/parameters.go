package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"seamlint/internal/source"
	"seamlint/internal/value"
)

const moreArgsName = "$@"

// UnknownArgs returns an argument that stands for any number of unknown ones.
func UnknownArgs(at source.Span) value.Value { return value.NewOpaque(moreArgsName, at) }

func isMoreArgs(arg value.Value) bool {
	return arg.Symbol() != nil && arg.Symbol().Name == moreArgsName
}

// laterArgs returns unknown arguments that follow some others.
func (s *session) laterArgs(skipped int, at source.Span) []value.Value {
	rest := UnknownArgs(at)
	s.shifted[rest.Symbol()] = skipped
	return []value.Value{rest}
}

// shift returns the arguments after the first few.
func (sh *shell) shift(count int, at source.Span) []value.Value {
	count = min(max(count, 0), maxSteps)
	sh.spend(len(sh.args))
	known := sh.args[:min(count, len(sh.args))]
	if i := slices.IndexFunc(known, isMoreArgs); i >= 0 {
		return append(sh.laterArgs(sh.shifted[known[i].Symbol()]+count-i, at), sh.args[i+1:]...)
	}
	return sh.args[len(known):]
}

func (sh *shell) positional(position int, at source.Span) value.Value {
	switch rest := sh.shift(position-1, at); {
	case len(rest) == 0:
		return value.Value{}
	case !isMoreArgs(rest[0]):
		return rest[0]
	case sh.shifted[rest[0].Symbol()] >= maxSteps:
		return value.NewOpaque("argument", at)
	default:
		return unassigned(strconv.Itoa(sh.shifted[rest[0].Symbol()]+1), at)
	}
}

func unassigned(name string, at source.Span) value.Value { return value.NewOpaque("$"+name, at) }

// isUnassigned reports whether a symbol is a variable or an argument that the repository leaves to the user.
func isUnassigned(symbol *value.Symbol) bool {
	if symbol == nil || symbol.Kind != value.Opaque {
		return false
	}
	name, isParameter := strings.CutPrefix(symbol.Name, "$")
	return isParameter && syntax.ValidName("_"+name)
}

// parameter returns a variable or special parameter, or Absent when it is known to be unset.
func (sh *shell) parameter(name string, at source.Span) value.Value {
	switch name {
	case "@", "*":
		return value.NewList(sh.args, at)
	case "#":
		sh.spend(len(sh.args))
		return count(sh.args, at)
	case "?":
		if sh.last.is(succeeded) {
			return number(0, at)
		}
		return value.NewOpaque("status", at)
	case "0":
		return sh.name.OrOpaque("script", at)
	case "BASH_SOURCE":
		return sh.current.OrOpaque("script", at)
	case "PWD":
		if sh.probe != nil && sh.dirGuessed && sh.dir == sh.probe.dir {
			sh.probe.readsFolder = true
		}
		return sh.pathText(sh.dir, sh.dirGuessed, at)
	case "RANDOM", "SECONDS", "LINENO", "$", "!", "-":
		return value.NewOpaque("number", at)
	}
	if position, err := strconv.Atoi(name); err == nil {
		return sh.positional(position, at)
	}
	switch v := sh.lookup(name); {
	case v.value.IsSet() || v.unset:
		return v.value
	case name == "HOME":
		return value.NewText(string(value.Home), at)
	}
	return unassigned(name, at)
}

func count(items []value.Value, at source.Span) value.Value {
	if slices.ContainsFunc(items, func(item value.Value) bool { return item.Symbol() != nil && mayBeManyWords(item) }) {
		return value.NewOpaque("number", at)
	}
	return number(len(items), at)
}

func (sh *shell) expandParameter(b *wordBuilder, p *syntax.ParamExp, q quoting) {
	at := sh.span(p)
	if p.Param == nil || p.Names != 0 {
		b.add(value.NewOpaque("parameter", at))
		return
	}
	v := sh.selected(p, at)
	switch {
	case p.Length:
		v = length(v, at)
	case p.Slice != nil:
		v = sh.slice(p, v, at)
	case p.Exp != nil && isAlternate(p.Exp.Op) && isPresent(v, p.Exp.Op).truth == value.Yes && p.Exp.Word != nil:
		outer := b.inExpansion
		b.inExpansion = true
		sh.expand(b, p.Exp.Word.Parts, q) // the word keeps its quoting, as in ${list[@]+"${list[@]}"}
		b.inExpansion = outer
		return
	case p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull:
		v = sh.fallback(p, v, q)
	case p.Exp != nil || p.Repl != nil:
		v = sh.editEach(p, v)
	}
	if index, ok := p.Index.(*syntax.Word); (p.Param.Value == "*" || ok && index.Lit() == "*") && q != unquoted {
		v = join(v.Each(), sh.separators()[:min(1, len(sh.separators()))], at)
	}
	sh.addExpansion(b, v.Or(value.NewText("", at)), at, q)
}

// selected returns the variable, member, keys or whole array that an expansion names.
func (sh *shell) selected(p *syntax.ParamExp, at source.Span) value.Value {
	v := sh.parameter(p.Param.Value, at)
	sh.spend(v.Size())
	index, _ := p.Index.(*syntax.Word)
	switch {
	case index != nil && (index.Lit() == "@" || index.Lit() == "*"):
		return members(sh.charge(v), p.Excl, at)
	case p.Index != nil:
		v = member(v, sh.subscript(v, p.Index), at)
	case v.Kind() == value.List && syntax.ValidName(p.Param.Value):
		v = v.Index(0)
	}
	if !p.Excl {
		return v
	}
	if name, known := v.Text(); known {
		return sh.parameter(name, at)
	}
	return value.NewOpaque("parameter", at)
}

func members(array value.Value, keys bool, at source.Span) value.Value {
	var items []value.Value
	switch {
	case array.Kind() == value.Map:
		for _, entry := range array.Entries() {
			if keys {
				entry.Value = entry.Name()
			}
			items = append(items, entry.Value)
		}
	case !keys:
		items = array.Each()
	case !count(array.Each(), at).IsKnown():
		items = append(items, value.NewOpaque("index", at))
	default:
		for i := range array.Each() {
			items = append(items, number(i, at))
		}
	}
	return value.NewList(items, at)
}

func member(array, key value.Value, at source.Span) value.Value {
	index, known := key.Int()
	switch items := array.Each(); {
	case array.Kind() == value.Map && key.IsKnown() && array.Get(key.KnownText()).IsSet():
		return array.Get(key.KnownText())
	case array.Kind() == value.Map || !known:
	case index == 0 && array.Kind() != value.List:
		return array
	case index >= 0 && count(items[:min(index, len(items)-1)+1], at).IsKnown():
		return array.Index(index)
	}
	return value.NewDerived("member", at, array)
}

func length(v value.Value, at source.Span) value.Value {
	switch {
	case v.Kind() == value.List:
		return count(v.Items(), at)
	case v.IsSet() && !isExact(v):
		return value.NewOpaque("number", at)
	}
	return number(utf8.RuneCountInString(v.KnownText()), at).Inheriting(v)
}

func (sh *shell) slice(p *syntax.ParamExp, v value.Value, at source.Span) value.Value {
	offset, size, offsetKnown, sizeKnown := 0, maxValueCost, true, true
	if p.Slice.Offset != nil {
		offset, offsetKnown = sh.arithmetic(p.Slice.Offset).Int()
	}
	if p.Slice.Length != nil {
		size, sizeKnown = sh.arithmetic(p.Slice.Length).Int()
	}
	switch text := v.KnownText(); {
	case !offsetKnown || !sizeKnown || offset < 0 || size < 0:
	case p.Param.Value == "@" || p.Param.Value == "*":
		rest := sh.shift(offset-1, at)
		return value.NewList(rest[:min(size, len(rest))], at)
	case v.Kind() == value.List && count(v.Items(), at).IsKnown():
		rest := v.Items()[min(offset, len(v.Items())):]
		return value.NewList(rest[:min(size, len(rest))], at)
	case isExact(v) && utf8.RuneCountInString(text) == len(text):
		start := min(offset, len(text))
		return flatten(sh.charge(v)).Slice(start, start+min(size, len(text)-start))
	}
	return value.NewDerived("part of $"+p.Param.Value, at, v)
}

func isAlternate(op syntax.ParExpOperator) bool {
	return op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull
}

// isPresent says whether an operator such as :- finds the parameter set.
func isPresent(v value.Value, op syntax.ParExpOperator) status {
	switch {
	case len(v.Each()) == 0:
		return failed
	case v.Kind() == value.List && !isMoreArgs(v.Index(0)):
		return succeeded
	case v.Symbol() != nil && v.Symbol().Kind == value.Attribute:
		return succeeded
	case strings.HasPrefix(op.String(), ":") || v.Symbol() != nil || v.Kind() == value.List:
		return isEmpty(v).not()
	}
	return succeeded
}

// fallback evaluates the operators -, =, ? and +.
func (sh *shell) fallback(p *syntax.ParamExp, v value.Value, q quoting) value.Value {
	op, name, at := p.Exp.Op, p.Param.Value, sh.span(p)
	present := isPresent(v, op).truth
	switch {
	case op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull:
		return v
	case isAlternate(op) && (present == value.No || p.Exp.Word == nil):
		return value.Value{}
	case isAlternate(op):
		return value.NewOneOf("$"+name, at, sh.textIn(p.Exp.Word, q), value.NewText("", at))
	case present == value.Yes:
		return v
	}
	word := sh.textIn(p.Exp.Word, q)
	switch {
	case present == value.No:
		v = word
	case word.Skeleton(mask) == "": // ${X:-} only quiets `set -u`
	case isUnassigned(v.Symbol()) && !sh.unseenSettings:
		v = word.Via(value.Origin{Kind: value.FromDefault, Name: v.Symbol().Name, At: at})
	default:
		v = oneOf("$"+name, at, append(slices.Clone(v.Each()), word))
	}
	if (op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull) && syntax.ValidName(name) {
		sh.set(name, v)
	}
	return v
}
