package makefile

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// arities holds the number of arguments of the functions that take more than one. The last may hold commas.
var arities = map[string]int{
	"if": 3, "foreach": 3, "subst": 3, "patsubst": 3, "wordlist": 3,
	"findstring": 2, "filter": 2, "filter-out": 2, "word": 2, "addprefix": 2, "addsuffix": 2,
	"call": source.MaxNesting, "or": source.MaxNesting, "and": source.MaxNesting,
}

// splitArguments cuts text at the commas outside brackets, into at most limit parts.
func splitArguments(text lex.Text, limit int) []lex.Text {
	var args []lex.Text
	for len(args)+1 < limit {
		comma, s := 0, text.String()
		for ; comma < len(s) && s[comma] != ','; comma++ {
			if s[comma] == '(' || s[comma] == '{' {
				comma += bracketLength(s[comma:]) - 1
			}
		}
		if comma == len(s) {
			break
		}
		args, text = append(args, text.Sub(0, comma)), text.From(comma+1)
	}
	return append(args, text)
}

func (e *expander) function(name string, text, site lex.Text) value.Value {
	args := splitArguments(text, arities[name])
	padded := append(slices.Clip(args), lex.Text{}, lex.Text{})
	var result value.Value
	switch name {
	case "error":
		e.refuse(text)
		result = value.Literal("")
	case "warning", "info":
		result = value.Literal("")
	case "if":
		result = e.choose(padded[0], padded[1], padded[2])
	case "or", "and":
		result = e.logic(args, value.TruthOf(name == "and"))
	case "foreach":
		result = e.foreach(padded[0], padded[1], padded[2])
	case "call":
		result = e.call(args)
	case "shell":
		result = e.shell(e.expand(text))
	case "eval":
		e.eval(lex.Of(e.expand(text)))
		result = value.Literal("")
	case "origin":
		result = e.origin(e.expand(text).KnownText())
	default:
		result = e.textFunction(name, e.expand(padded[0]), e.expand(padded[1]), e.expand(padded[2]))
	}
	return result.OrOpaque("$("+name+")", site.Span())
}

// refuse notes the variables that an $(error) asks a person to set: those that lead to it, and any others that
// its message names.
func (e *expander) refuse(message lex.Text) {
	if len(e.restsOn) == 0 {
		return
	}
	named := strings.FieldsFunc(message.String(), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, name := range slices.Concat(e.restsOn, named) {
		if e.meter.Spend(len(name)) && e.scope.find(name) != nil {
			e.refused[name] = true
		}
	}
}

func (e *expander) choose(condition, then, otherwise lex.Text) value.Value {
	outer, before := e.restsOn, len(e.read)
	defer func() { e.restsOn = outer }()
	tested := e.condition(condition)
	e.restsOn = e.read[before:]
	switch engine.IsEmpty(tested) {
	case value.No:
		return e.expand(then)
	case value.Yes:
		return e.expand(otherwise)
	default:
		return value.Value{}
	}
}

// logic returns the first argument whose emptiness is stop, or else the last.
func (e *expander) logic(args []lex.Text, stop value.Truth) value.Value {
	last := len(args) - 1
	for _, arg := range args[:last] {
		tested := e.condition(arg)
		switch engine.IsEmpty(tested) {
		case stop:
			return tested
		case value.Maybe:
			return value.Value{}
		default:
		}
	}
	return e.expand(args[last].Trim())
}

func (e *expander) withLocals(locals engine.Vars, work func() value.Value) value.Value {
	outer := e.locals
	defer func() { e.locals = outer }()
	e.meter.Spend(len(outer) * 8)
	e.locals = engine.Vars{}
	maps.Copy(e.locals, outer)
	maps.Copy(e.locals, locals)
	return work()
}

func (e *expander) foreach(name, list, body lex.Text) value.Value {
	variable := e.expand(name.Trim()).KnownText()
	return e.eachWord(e.expand(list), func(word lex.Text) value.Value {
		return e.withLocals(engine.Vars{variable: word.Value()}, func() value.Value { return e.expand(body) })
	})
}

func (e *expander) call(args []lex.Text) value.Value {
	locals := engine.Vars{}
	for i := range max(len(args), 10) {
		locals[strconv.Itoa(i)] = value.Literal("")
		if i < len(args) {
			locals[strconv.Itoa(i)] = e.expand(args[i])
		}
	}
	return e.withLocals(locals, func() value.Value { return e.lookup(strings.TrimSpace(locals["0"].KnownText()), args[0]) })
}

func (e *expander) eval(text lex.Text) {
	if e.loader != nil {
		e.loader.read(text)
	} else if parsed, ok := parseAssignment(text); ok {
		e.assign(e.evaluated, parsed)
	}
}

func (e *expander) origin(name string) value.Value {
	switch found, outside := e.resolve(name); {
	case found != nil:
		return value.Literal("file")
	case e.overrides[name].IsSet():
		return value.Literal("command line")
	case outside.IsSet():
		return value.Literal("environment")
	}
	e.presumed = true
	return value.Literal("undefined")
}

// eachWord joins what change makes of each word. It drops a word that becomes absent.
func (e *expander) eachWord(list value.Value, change func(word lex.Text) value.Value) value.Value {
	var words []value.Value
	for word, rest := lex.Of(list).Word(); word.Len() > 0 && e.meter.Spend(word.Len()); word, rest = rest.Word() {
		if changed := change(word); changed.IsSet() {
			words = append(words, e.meter.Pay(changed))
		}
	}
	if e.meter.IsSpent() {
		return engine.Spent(list.Span())
	}
	return e.join(words)
}

// textFunction applies a function of expanded arguments. The result is absent when it cannot be known.
func (e *expander) textFunction(name string, a, b, c value.Value) value.Value {
	switch name {
	case "strip":
		return e.eachWord(a, lex.Text.Value)
	case "addprefix":
		return e.eachWord(b, func(word lex.Text) value.Value { return value.Concat(word.Span(), a, word.Value()) })
	case "addsuffix":
		return e.eachWord(b, func(word lex.Text) value.Value { return value.Concat(word.Span(), word.Value(), a) })
	case "abspath", "realpath":
		return e.eachWord(a, func(word lex.Text) value.Value { return e.step.Dir.Resolve(word.Value()).Value() })
	case "firstword":
		return nthWord(a, 1)
	case "lastword":
		return nthWord(a, len(lex.Words(a)))
	case "patsubst":
		return e.patsubst(a, b, c)
	}
	if !a.IsKnown() {
		return value.Value{}
	}
	switch name {
	case "word":
		number, _ := a.Int()
		return nthWord(b, number)
	case "subst":
		if a.KnownText() == "" || !c.IsKnown() {
			return value.Value{}
		}
		return e.subst(a.KnownText(), b, c)
	case "dir", "notdir", "basename", "suffix":
		return e.eachWord(a, func(word lex.Text) value.Value { return namePart(name, word) })
	case "wildcard":
		return e.eachWord(a, e.wildcard)
	}
	if !b.IsKnown() {
		return value.Value{}
	}
	return e.listFunction(name, a, b, c).Inheriting(a, b)
}

func (e *expander) listFunction(name string, a, b, c value.Value) value.Value {
	words := strings.Fields(a.KnownText())
	switch name {
	case "words":
		return value.NewInt(len(words), a.Span())
	case "sort":
		slices.Sort(words)
		return value.NewText(strings.Join(slices.Compact(words), " "), a.Span())
	case "wordlist":
		first, _ := a.Int()
		last, _ := b.Int()
		all := lex.Words(c)
		last = min(max(last, 0), len(all))
		return e.join(all[min(max(first, 1)-1, last):last])
	case "findstring":
		if strings.Contains(b.KnownText(), a.KnownText()) {
			return a
		}
		return value.Literal("")
	case "filter", "filter-out":
		return e.eachWord(b, func(word lex.Text) value.Value {
			e.meter.Spend(len(words))
			matches := func(pattern string) bool { _, _, ok := stemOf(pattern, word.String()); return ok }
			if slices.ContainsFunc(words, matches) != (name == "filter") {
				return value.Value{}
			}
			return word.Value()
		})
	}
	return value.Value{}
}

func nthWord(list value.Value, number int) value.Value {
	if words := lex.Words(list); number >= 1 && number <= len(words) {
		return words[number-1]
	}
	if list.IsKnown() {
		return value.Literal("")
	}
	return value.Value{}
}

func (e *expander) subst(from string, to, text value.Value) value.Value {
	var parts []value.Value
	before, rest, found := lex.Of(text).Cut(from)
	for ; found && e.meter.Spend(0); before, rest, found = rest.Cut(from) {
		parts = append(parts, before.Value(), to)
	}
	return e.meter.Concat(text.Span(), append(parts, before.Value())...)
}

func (e *expander) patsubst(pattern, replacement, list value.Value) value.Value {
	text, known := pattern.Trim(" ").Text()
	return e.eachWord(list, func(word lex.Text) value.Value {
		if start, end, ok := stemOf(text, word.String()); ok && known {
			return withStem(replacement, word.Sub(start, end).Value())
		}
		if !known || !word.Value().IsKnown() {
			return value.NewDerived("$(patsubst)", word.Span(), word.Value())
		}
		return word.Value()
	})
}

func namePart(function string, word lex.Text) value.Value {
	slash := strings.LastIndexByte(word.String(), '/') + 1
	dot := word.Len() - len(path.Ext(word.String()))
	switch {
	case function == "notdir":
		return word.From(slash).Value()
	case function == "basename":
		return word.Sub(0, dot).Value()
	case function == "suffix":
		return word.From(dot).Value()
	case slash == 0:
		return value.NewText("./", word.Span())
	}
	return word.Sub(0, slash).Value()
}

// wildcard lists the committed files that match. With none, files that git ignores still may.
func (e *expander) wildcard(pattern lex.Text) value.Value {
	dir, base := path.Split(pattern.String())
	e.run.World.Files().NoteTest(e.step.Dir.Join(pattern.String()), pattern.Span())
	var names []value.Value
	if inRepo, ok := e.step.Dir.Join(dir).InRepo(); ok {
		for _, name := range e.run.Repo.ReadDir(inRepo) {
			if matched, _ := path.Match(base, name); e.meter.Spend(0) && matched { // a bad pattern matches nothing
				names = append(names, value.NewText(dir+name, pattern.Span()))
			}
		}
	}
	if len(names) == 0 {
		return value.NewOpaque("$(wildcard)", pattern.Span())
	}
	return e.join(names)
}
