package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"seamlint/internal/budget"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// eval evaluates an expression. What is undefined is unknown.
func (r *rendering) eval(x *expr) value.Value {
	if v := r.optional(x); v.Kind() != value.Absent {
		return v
	}
	return r.Unknown(cmp.Or(x.text, "undefined"), r.at)
}

// optional evaluates an expression, and returns Absent when it is certainly undefined.
func (r *rendering) optional(x *expr) value.Value {
	if !r.Spend(1) {
		return r.spent(r.at)
	}
	r.depth++
	result := r.dispatch(x)
	r.depth--
	return result
}

func (r *rendering) dispatch(x *expr) value.Value {
	switch x.kind {
	case nameExpr:
		return r.variable(x.text)
	case stringExpr:
		if r.KnownOnly && r.doc == nil {
			return r.bounded(x.constant, r.at)
		}
		return r.literal(x.text)
	case numberExpr:
		if r.KnownOnly {
			return x.constant
		}
		return x.constant.At(r.at)
	case listExpr:
		return r.bounded(value.NewList(r.all(x.args), r.at), r.at)
	case dictExpr:
		var entries []value.Entry
		for pair := range slices.Chunk(r.all(x.args), 2) {
			entries = append(entries, value.NewEntry(pair[0], pair[1]))
		}
		return r.bounded(value.NewMap(entries, r.at), r.at)
	case memberExpr:
		return r.access(x)
	case callExpr:
		return r.call(x)
	case filterExpr:
		return r.filter(x)
	case testExpr:
		return r.answer(r.test(x), x.text)
	case notExpr:
		return r.answer(Truthy(r.eval(x.args[0])).Not(), x.text)
	case binaryExpr:
		return r.binary(x)
	case choiceExpr:
		return r.choice(x)
	default:
		return value.NewDerived(x.text, r.at, r.all(x.args)...)
	}
}

func (r *rendering) all(exprs []*expr) []value.Value {
	values := make([]value.Value, len(exprs))
	for i, x := range exprs {
		values[i] = r.eval(x)
	}
	return values
}

// inputSteps bounds the work on the inputs of an operation that is not evaluated. They only show what its
// unknown result comes from.
const inputSteps = 100

// inputs evaluates the arguments of such an operation.
func (r *rendering) inputs(exprs []*expr) []value.Value {
	if r.Steps.Left() <= inputSteps {
		return r.all(exprs)
	}
	whole, spentAt := r.Steps, r.SpentAt
	r.Steps = *budget.New(inputSteps)
	values := r.all(exprs)
	whole.Spend(min(r.Steps.Spent(), inputSteps))
	r.Steps, r.SpentAt = whole, spentAt
	return values
}

func (r *rendering) literal(text string) value.Value {
	if r.doc != nil && r.doc.HasToken(text) && r.Spend(len(r.doc.Text)/bytesPerStep) {
		return r.doc.Decode(text, 0, len(r.doc.Text))
	}
	return r.bounded(value.NewText(text, r.at), r.at)
}

func number(text string) value.Value {
	parsed, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(parsed) > 1<<53 {
		return value.NewOpaque("number", source.Span{})
	}
	return value.NewNumber(big.NewFloat(parsed), source.Span{})
}

func (r *rendering) variable(name string) value.Value {
	for local := r.locals; local != nil; local = local.outer {
		if local.name == name {
			return local.value
		}
		if !r.Spend(1) {
			return r.spent(r.at)
		}
	}
	if r.unknown[name] {
		return r.Unknown(name, r.at)
	}
	switch name {
	case "true", "True", "false", "False":
		return r.boolean(name == "true" || name == "True")
	case "none", "None":
		return value.NewNull(r.at)
	case "omit":
		return value.NewUnknown(omit, r.at)
	}
	if r.doc != nil && r.doc.HasToken(name) {
		return value.NewDerived("expression", r.at, r.literal(name))
	}
	return r.names.Variable(name, r.at)
}

func (x *expr) isName(name string) bool { return x.kind == nameExpr && x.text == name }

// access evaluates x.y and x[y]. It asks for one variable of hostvars or vars, never for them all.
func (r *rendering) access(x *expr) value.Value {
	container, key := x.args[0], r.key(x.args[1])
	if name, known := key.Text(); known {
		switch {
		case container.kind == memberExpr && container.args[0].isName("hostvars"):
			return r.names.HostVariable(r.eval(container.args[1]), name, r.at)
		case container.isName("vars"):
			return r.variable(name)
		case container.isName("ansible_env") && name == "HOME":
			return r.variable("ansible_user_dir")
		case container.kind == nameExpr && r.locals == nil && !r.unknown[container.text]:
			if found := r.names.Member(container.text, name); found.Kind() != value.Absent {
				return found
			}
		}
	}
	if from := r.optional(container); from.Kind() != value.Absent {
		return r.member(from, key)
	}
	return value.Value{}
}

// key evaluates the y of x.y, whose place nobody asks for.
func (r *rendering) key(x *expr) value.Value {
	if x.kind == stringExpr && r.doc == nil && r.Spend(1) {
		return r.bounded(x.constant, r.at)
	}
	return r.eval(x)
}

func (r *rendering) member(container, key value.Value) value.Value {
	name, known := key.Text()
	index, isIndex := key.Int()
	switch kind := container.Kind(); {
	case !known || container == skipped:
	case kind == value.Map:
		if found := container.Get(name); found.Kind() != value.Absent || hasAllKeys(container) {
			return found
		}
	case isIndex && index >= 0 && (kind == value.List || kind == value.Unknown):
		return container.Index(index)
	case isIndex && kind == value.List && !container.IsOpen():
		return container.Index(len(container.Items()) + index)
	case kind == value.Unknown:
		return container.Get(name)
	}
	return r.derived("member", container, key)
}

func hasAllKeys(mapping value.Value) bool {
	return mapping.IsKnown() ||
		!mapping.IsOpen() && !slices.ContainsFunc(mapping.Entries(), func(entry value.Entry) bool { return entry.KeyValue.IsSet() })
}

func (r *rendering) call(x *expr) value.Value {
	callee := x.args[0]
	if r.KnownOnly && callee.kind == nameExpr && (callee.text != "lookup" || len(x.args) != 3) {
		return skipped
	}
	args := r.all(x.args[1:])
	switch {
	case callee.kind == memberExpr && callee.args[1].kind == stringExpr:
		return r.apply(methods, callee.args[1].text, r.eval(callee.args[0]), args)
	case callee.isName("lookup") && len(args) == 2:
		plugin := strings.TrimPrefix(args[0].KnownText(), builtinPrefix)
		if found := r.names.Lookup(plugin, args[1], r.at); found.Kind() != value.Absent {
			return found
		}
	}
	return value.NewDerived(cmp.Or(callee.text, "call"), r.at, args...)
}

func (r *rendering) choice(x *expr) value.Value {
	truth := Truthy(r.eval(x.args[0]))
	if truth == value.Maybe && r.KnownOnly {
		return skipped
	}
	then, otherwise := value.Value{}, value.NewText("", r.at)
	if truth != value.No {
		then = r.eval(x.args[1])
	}
	if truth != value.Yes && len(x.args) > 2 {
		otherwise = r.eval(x.args[2])
	}
	return r.pick(truth, then, otherwise)
}

func (r *rendering) pick(truth value.Truth, then, otherwise value.Value) value.Value {
	switch truth {
	case value.Yes:
		return then
	case value.No:
		return otherwise
	default:
		return value.NewOneOf("if", r.at, then, otherwise)
	}
}

func (r *rendering) answer(truth value.Truth, name string) value.Value {
	if truth == value.Maybe {
		return r.Unknown(name, r.at)
	}
	return r.boolean(truth == value.Yes)
}

var hastyTrue, hastyFalse = value.NewBool(true, source.Span{}), value.NewBool(false, source.Span{})

func (r *rendering) boolean(truth bool) value.Value {
	switch {
	case !r.KnownOnly:
		return value.NewBool(truth, r.at)
	case truth:
		return hastyTrue
	}
	return hastyFalse
}

// derived returns the unknown result of an operation.
func (r *rendering) derived(name string, from ...value.Value) value.Value {
	if r.KnownOnly {
		return skipped
	}
	return value.NewDerived(name, r.at, slices.Clone(from)...)
}

func (r *rendering) binary(x *expr) value.Value {
	left := r.eval(x.args[0])
	if x.text == "and" || x.text == "or" {
		return r.logical(x, left)
	}
	if r.KnownOnly && left.Kind() == value.Unknown {
		return skipped
	}
	right := r.eval(x.args[1])
	if !r.Spend((left.Size() + right.Size()) / bytesPerStep) {
		return r.spent(r.at)
	}
	switch x.text {
	case "==":
		return r.answer(equal(left, right), x.text)
	case "!=":
		return r.answer(equal(left, right).Not(), x.text)
	case "in":
		return r.answer(contains(right, left), x.text)
	case "~":
		return r.bounded(value.Concat(r.at, printed(left), printed(right)), r.at)
	}
	switch {
	case left.Kind() == value.Number && right.Kind() == value.Number:
		return r.arithmetic(x.text, left, right)
	case x.text == "+" && (left.Kind() == value.String || right.Kind() == value.String):
		return r.bounded(value.Concat(r.at, left, right), r.at)
	case x.text == "+" && left.Kind() == value.List && right.Kind() == value.List && !left.IsOpen():
		return r.bounded(like(right, value.NewList(slices.Concat(left.Items(), right.Items()), r.at)), r.at)
	}
	return r.derived(x.text, left, right)
}

// logical evaluates `and` and `or`, which give one of their operands.
func (r *rendering) logical(x *expr, left value.Value) value.Value {
	decisive, truth := value.TruthOf(x.text == "or"), Truthy(left)
	if truth == decisive {
		return left
	}
	right := r.eval(x.args[1])
	if truth != value.Maybe || right.Kind() == value.Bool && Truthy(right) == decisive {
		return right
	}
	if r.KnownOnly {
		return skipped
	}
	return value.NewOneOf(x.text, r.at, left, right)
}

func (r *rendering) arithmetic(operator string, left, right value.Value) value.Value {
	switch order := left.Number().Cmp(right.Number()); operator {
	case "<", ">=":
		return value.NewBool((order < 0) == (operator == "<"), r.at)
	case ">", "<=":
		return value.NewBool((order > 0) == (operator == ">"), r.at)
	}
	a, wholeA := left.Int()
	b, wholeB := right.Int()
	if wholeA && wholeB && max(a, b) <= math.MaxInt16*2 && min(a, b) >= math.MinInt16 {
		switch operator {
		case "+":
			return value.NewInt(a+b, r.at)
		case "-":
			return value.NewInt(a-b, r.at)
		case "*":
			return value.NewInt(a*b, r.at)
		}
	}
	return value.NewDerived(operator, r.at, left, right)
}
