package jinja

import (
	"strings"

	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/value"
)

type nodeKind uint8

const (
	textNode nodeKind = iota
	printNode
	ifNode
	forNode
	setNode
	otherNode // valid, but not evaluated
)

// node is a piece of a template. Offsets are those of the template's text.
type node struct {
	kind            nodeKind
	start, end      int
	expr            *expr
	written         string   // the expression of a printNode or an ifNode, as a person wrote it
	names           []string // what a for or a set binds
	body, otherwise []*node

	at    source.Span
	text  value.Value       // of a textNode
	shown memo.Once[string] // see nameOf
}

// template is parsed text. It is nil when the text is not Jinja.
type template struct {
	nodes []*node
	// inexact is set when it uses a statement that is not evaluated, and diverted when one may skip any of it.
	inexact, diverted bool
}

// overlong stands for a template with an expression of more than maxTokens.
var overlong = new(template)

func (t *template) isLoneExpression() bool { return len(t.nodes) == 1 && t.nodes[0].kind == printNode }

type templateParser struct {
	template
	text   string
	offset int
	failed bool
	tag    *parser // of the last tag
}

func parseTemplate(text string) *template {
	t := templateParser{text: text}
	nodes, stray, _ := t.block(0)
	switch {
	case t.tag != nil && t.tag.tokens > maxTokens:
		return overlong
	case t.failed || stray != "":
		return nil
	}
	return &template{nodes, t.inexact, t.diverted}
}

func (t *templateParser) openTag(closer string) *parser {
	t.tag = newParser(t.text, t.offset, closer)
	return t.tag
}

// readBy returns what has been read of the tag that is open.
func (t *templateParser) readBy(p *parser) string { return t.text[t.offset:max(t.offset, p.offset)] }

// parseCondition reads a bare expression, as `when` holds.
func parseCondition(text string) *template {
	p := newParser(text, 0, "")
	condition := p.expression()
	if p.failed || p.current.kind != endToken {
		return nil
	}
	return &template{nodes: []*node{{kind: printNode, end: len(text), expr: condition, written: text}}}
}

// HasTemplate reports whether text holds the start of a Jinja tag.
func HasTemplate(text string) bool { return nextTag(text) < len(text) }

func nextTag(text string) int {
	for offset := 0; ; {
		brace := strings.IndexByte(text[offset:], '{')
		if offset += brace + 1; brace < 0 || offset == len(text) {
			return len(text)
		}
		if c := text[offset]; c == '{' || c == '%' || c == '#' {
			return offset - 1
		}
	}
}

// block reads nodes up to a statement that it does not open. It returns that statement's word and parser.
func (t *templateParser) block(depth int) (nodes []*node, word string, rest *parser) {
	t.failed = t.failed || depth > source.MaxNesting
	for !t.failed && t.offset < len(t.text) {
		start := t.offset + nextTag(t.text[t.offset:])
		inside, end := min(start+2, len(t.text)), start
		if strings.HasPrefix(t.text[inside:], "-") {
			inside, end = inside+1, t.offset+len(strings.TrimRight(t.text[t.offset:start], blanks))
		}
		if strings.HasPrefix(t.text[start:], "{%+") {
			inside++
		}
		if end > t.offset {
			nodes = append(nodes, &node{start: t.offset, end: end})
		}
		switch t.offset = inside; t.text[start:min(start+2, len(t.text))] {
		case "{{":
			p := t.openTag("}}")
			printed := p.expression()
			nodes = append(nodes, &node{kind: printNode, start: start, expr: printed, written: t.readBy(p), end: t.closeTag(p)})
		case "{#":
			t.skipComment()
		case "{%":
			p := t.openTag("%}")
			word := p.name()
			statement := t.statement(word, p, depth)
			if statement == nil {
				t.failed = t.failed || p.failed
				return nodes, word, p
			}
			statement.start, statement.end = start, t.offset
			nodes = append(nodes, statement)
		}
	}
	return nodes, "", nil
}

func (t *templateParser) skipComment() {
	length := strings.Index(t.text[t.offset:], "#}")
	if length < 0 {
		t.failed = true
		return
	}
	t.offset += length + len("#}")
	t.trimAfter(t.text[t.offset-3] == '-', true)
}

// closeTag moves past the end of the tag that p has read, and returns where the tag ends.
func (t *templateParser) closeTag(p *parser) int {
	rest := t.text[p.offset:]
	if p.failed || p.current.kind != endToken || rest == "" {
		t.failed = true
		return t.offset
	}
	end := p.offset + strings.Index(rest, p.closer) + len(p.closer)
	t.offset = end
	t.trimAfter(rest[0] == '-', p.closer == "%}")
	return end
}

// trimAfter drops blanks after a tag. Ansible turns on trim_blocks, which drops a statement's line end.
func (t *templateParser) trimAfter(all, lineEnd bool) {
	switch rest := t.text[t.offset:]; {
	case all:
		t.offset = len(t.text) - len(strings.TrimLeft(rest, blanks))
	case lineEnd && strings.HasPrefix(rest, "\n"):
		t.offset++
	}
}
