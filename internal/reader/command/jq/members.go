package jq

import (
	"slices"

	"github.com/itchyny/gojq"

	"seamlint/internal/source"
	"seamlint/internal/value"
)

// index applies .name, .[key] or a slice to its owner. A key is worked out from the input of the whole term.
func (e *evaluator) index(index *gojq.Index, owner, input value.Value) stream {
	var keys stream
	switch {
	case index.IsSlice:
		return e.slice(index, owner, input)
	case index.Name != "":
		keys = stream{e.written(index.Name)}
	case index.Str != nil:
		keys = e.text(index.Str, input)
	default:
		keys = e.query(index.Start, input)
	}
	return e.over(keys, func(key value.Value) stream { return e.member(owner, key) })
}

// environment stands for env and $ENV.
var environment = value.NewOpaque("the environment", source.Span{})

func (e *evaluator) member(owner, key value.Value) stream {
	position, isPosition := key.Int()
	switch name, known := key.Text(); {
	case owner.Kind() == value.Null:
		return stream{owner}
	case !known:
		for _, held := range owner.Entries() {
			if e.Budget.Spend(1) && held.KeyValue.IsSet() && held.KeyValue.Identity() == key.Identity() {
				return stream{owner.Get(held.Key)}
			}
		}
	case owner == environment:
		return stream{e.Env.Get(name).OrOpaque("$"+name, key.Span())}
	case key.Kind() != value.Number:
		if picked := e.Pick(owner, key, e.optional); picked.IsSet() {
			return stream{picked}
		}
		if owner.Kind() == value.Unknown || owner.Kind() == value.Map {
			return e.orNull(owner.Get(name), owner)
		}
	case isPosition && (owner.Kind() == value.List || owner.Kind() == value.Unknown):
		if position < 0 && owner.Kind() == value.List && !owner.IsOpen() {
			position += len(owner.Items())
		}
		return e.orNull(owner.Index(position), owner)
	}
	return e.unknown(owner)
}

// orNull gives null for a member that is missing. Outside a fallback that is a fault of its own, which should
// not be reported again wherever the null goes.
func (e *evaluator) orNull(member, owner value.Value) stream {
	hasUnknownKey := slices.ContainsFunc(owner.Entries(), func(held value.Entry) bool { return held.KeyValue.IsSet() })
	switch {
	case member.Kind() != value.Absent:
		return stream{member}
	case hasUnknownKey:
		return e.unknown(owner)
	case e.optional:
		return stream{value.NewNull(e.at)}
	}
	return e.unknown()
}

func (e *evaluator) slice(index *gojq.Index, owner, input value.Value) stream {
	items := items(owner)
	bounds := [2]int{0, len(items)}
	for i, bound := range []*gojq.Query{index.Start, index.End} {
		if bound == nil {
			continue
		}
		position, known := e.collect(func() stream { return e.query(bound, input) }).Index(0).Int()
		if !known {
			return e.unknown(owner)
		}
		if position < 0 {
			position += len(items)
		}
		bounds[i] = min(max(position, 0), len(items))
	}
	if owner.Kind() != value.List || owner.IsOpen() || !e.Budget.Spend(len(items)) {
		return e.unknown(owner)
	}
	return stream{value.NewList(items[bounds[0]:max(bounds[0], bounds[1])], e.at)}
}

// items returns the members of a list or the values of a map, with the origins of their owner.
func items(owner value.Value) stream {
	var all stream
	for i := range owner.Items() {
		all = append(all, owner.Index(i))
	}
	for _, held := range owner.Entries() {
		all = append(all, owner.Get(held.Key))
	}
	return all
}

// members is .[].
func (e *evaluator) members(owner value.Value) stream {
	all := items(owner)
	e.Budget.Spend(len(all))
	switch {
	case owner.Kind() == value.Null && e.optional:
		return nil
	case owner.IsCollection() && (!owner.IsOpen() || len(all) > 0 && !value.NewList(all, e.at).IsKnown()):
		e.open = e.open || owner.IsOpen()
		return all
	}
	e.open = true
	return append(all, value.NewDerived("a member", e.at, owner).Inheriting(owner))
}

// merge is the sum of two maps.
func (e *evaluator) merge(left, right value.Value) value.Value {
	var entries []value.Entry
	for _, side := range []value.Value{left, right} {
		if !e.Budget.Spend(len(side.Entries())) {
			return e.unknown()[0]
		}
		for _, held := range side.Entries() {
			held.Value = side.Get(held.Key)
			entries = append(entries, held)
		}
	}
	open := left.IsOpen() || right.IsOpen() || left.Kind() != value.Map || right.Kind() != value.Map
	return value.OpenIf(open, value.NewMap(entries, e.at))
}

func (e *evaluator) operate(q *gojq.Query, input value.Value) stream {
	switch q.Op {
	case gojq.OpAnd:
		return e.answer(e.holds(q.Left, input).And(e.holds(q.Right, input)))
	case gojq.OpOr:
		return e.answer(e.holds(q.Left, input).Or(e.holds(q.Right, input)))
	case gojq.OpEq, gojq.OpNe:
		return e.providedFor(func() stream {
			return e.pairs(q, input, func(left, right value.Value) stream {
				if q.Op == gojq.OpNe {
					return e.answer(equal(left, right).Not())
				}
				return e.answer(equal(left, right))
			})
		})
	case gojq.OpAdd:
		return e.pairs(q, input, func(left, right value.Value) stream { return stream{e.add(left, right)} })
	default:
		return e.unknown(input)
	}
}

func (e *evaluator) pairs(q *gojq.Query, input value.Value, combine func(left, right value.Value) stream) stream {
	lefts := e.query(q.Left, input)
	return e.over(e.query(q.Right, input), func(right value.Value) stream {
		return e.over(lefts, func(left value.Value) stream { return combine(left, right) })
	})
}

func (e *evaluator) answer(answer value.Truth) stream {
	if answer == value.Maybe {
		return e.unknown()
	}
	return stream{value.NewBool(answer == value.Yes, e.at)}
}

// equal takes a provider's address or name to be neither null nor empty.
func equal(a, b value.Value) value.Truth {
	if !b.IsKnown() {
		a, b = b, a
	}
	switch {
	case a.IsCollection() && b.IsCollection() || !b.IsKnown():
		return value.Maybe
	case a.IsKnown():
		return value.TruthOf(a.Kind() == b.Kind() && a.KnownText() == b.KnownText())
	case b.Kind() == value.Null && (a.IsText() || a.IsCollection()), b.KnownText() == "" && a.Kind() == value.Unknown && a.IsText():
		return value.No
	}
	return value.Maybe
}

func (e *evaluator) add(left, right value.Value) value.Value {
	x, _ := left.Int()
	y, _ := right.Int()
	switch {
	case !left.IsSet():
		return right
	case !right.IsSet():
		return left
	case left.Kind() == value.Number && right.Kind() == value.Number:
		return value.NewInt(x+y, e.at)
	case left.Kind() == value.Map || right.Kind() == value.Map:
		return e.merge(left, right)
	case left.Kind() == value.List || right.Kind() == value.List:
		return e.collect(func() stream { return append(e.members(left), e.members(right)...) })
	case left.IsText() || right.IsText():
		return e.concat(left, right)
	}
	return e.unknown(left, right)[0]
}
