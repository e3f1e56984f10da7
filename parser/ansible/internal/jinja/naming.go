package jinja

import (
	"cmp"
	"strings"

	"seamlint/internal/value"
)

// print evaluates the expression of a node. An unknown that it works out is named as the expression is written,
// and one that it only passes on keeps its name.
func (r *rendering) print(n *node) value.Value {
	result := r.eval(n.expr)
	symbol := result.Symbol()
	if r.KnownOnly || symbol == nil || result.Kind() != value.Unknown || n.expr.kind == nameExpr || result.Span() != r.at {
		return result
	}
	isTest := symbol.Kind == value.Opaque && symbol.Name == n.expr.text
	if !isTest && symbol.Kind != value.Derived && symbol.Kind != value.OneOf {
		return result
	}
	return value.NewUnknown(&value.Symbol{Kind: symbol.Kind, Name: r.nameOf(n), From: symbol.From}, r.at).Inheriting(result)
}

func (r *rendering) nameOf(n *node) string {
	written := cmp.Or(n.written, "a loop's filter")
	if r.doc != nil && r.doc.HasToken(written) {
		return shortened(r.doc.Decode(written, 0, len(r.doc.Text)).String())
	}
	return n.shown.Get(func() string { return shortened(written) })
}

// shortened puts text on one line of a length that fits in a message.
func shortened(text string) string {
	const longest = 100
	if len(text) <= longest && !strings.ContainsAny(text, "\t\r\n") && !strings.Contains(text, "  ") {
		return strings.TrimSpace(text)
	}
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*longest)]), " "))
	if len(line) > longest {
		return string(line[:longest]) + "..."
	}
	return string(line)
}
