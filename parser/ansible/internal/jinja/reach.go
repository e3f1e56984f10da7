package jinja

import (
	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
)

// around returns the rendering in which the expressions around a read are evaluated.
func (e *Evaluator) around(read *Read, names Names) *rendering {
	return &rendering{Evaluator: e, names: names, at: read.At, doc: read.in.doc, unknown: read.in.bound}
}

// Reaches says whether the branches around a read are taken.
func (e *Evaluator) Reaches(read *Read, names Names) value.Truth {
	reaches := value.Yes
	for b := read.branch; b != nil && reaches != value.No; b = b.outer {
		taken := value.Maybe
		if b.test != nil {
			taken = Truthy(e.around(read, names).eval(b.test))
		}
		if !b.holds {
			taken = taken.Not()
		}
		reaches = reaches.And(taken)
	}
	return reaches
}

// Key evaluates one of the keys of a read.
func (e *Evaluator) Key(read *Read, i int, names Names) value.Value {
	if key := read.Keys[i]; key.Name != "" {
		return value.NewText(key.Name, key.At)
	}
	return e.around(read, names).eval(read.Keys[i].expr)
}

// IsOfItem reports whether the read is of the variable of a for loop.
func (r *Read) IsOfItem() bool { return r.over != nil }

// Items returns the known values of the loop variable that such a read is of.
func (e *Evaluator) Items(read *Read, names Names) []value.Value {
	return e.around(read, names).eval(read.over).Items()
}

// Comparisons returns the tests of the form x == 'a' or x in ['a', 'b'] that must pass for a condition to hold.
func Comparisons(condition value.Value) []play.Comparison {
	doc := value.NewDoc(condition)
	parsed := parseCondition(doc.Text)
	if parsed == nil {
		return nil
	}
	var comparisons []play.Comparison
	for pending := []*expr{parsed.nodes[0].expr}; len(pending) > 0; pending = pending[1:] {
		x := pending[0]
		if x.kind == binaryExpr && x.text == "and" {
			pending = append(pending, x.args...)
		} else if x.kind == binaryExpr && (x.text == "==" || x.text == "in") {
			comparisons = append(comparisons, compare(doc, x.args[0], x.args[1])...)
		}
	}
	return comparisons
}

func compare(doc *value.Doc, subject, wanted *expr) []play.Comparison {
	if subject.constant.IsSet() {
		subject, wanted = wanted, subject
	}
	for subject.kind == filterExpr && (subject.text == "int" || subject.text == "lower" || subject.text == "string") {
		subject = subject.args[0]
	}
	r := &reader{doc: doc}
	if root, keys := chain(subject); root.kind == nameExpr {
		r.add(root, keys, use{})
	}
	choices := []*expr{wanted}
	if wanted.kind == listExpr {
		choices = wanted.args
	}
	var values []value.Value
	for _, choice := range choices {
		values = append(values, choice.constant.OrOpaque("expression", doc.Span(0, len(doc.Text))))
	}
	if len(r.Variables) == 0 {
		return nil
	}
	return []play.Comparison{{Read: r.Variables[0].Read, Values: values}}
}
