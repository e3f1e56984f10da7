// Package shellparse parses shell text within the limits that every reader keeps.
package shellparse

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

var nestingCause = fmt.Sprintf("it is nested deeper than the limit of %d", source.MaxNesting)

// Parse reads a document as Bash, whose grammar covers that of sh. Offsets in the tree are those of
// doc.Text, and the tree is shallow enough to walk by recursion.
func Parse(doc *value.Doc) (*syntax.File, *source.Error) {
	if len(doc.Text) > source.MaxFileSize {
		cause := fmt.Sprintf("it is larger than the limit of %d MiB", source.MaxFileSize>>20)
		return nil, &source.Error{At: doc.Span(0, 0), Cause: cause}
	}
	if hasTooManyWords(doc.Text) {
		return nil, &source.Error{At: doc.Span(0, 0), Cause: "it has more than the limit of 200,000 words"}
	}
	text := validUTF8(doc.Text)
	file, err := parseBash(text)
	if err != nil {
		if repaired := zshSource.Replace(tightSubshell.ReplaceAllString(text, "$$( $1 $2")); repaired != text {
			file, err = parseBash(repaired)
		}
	}
	if err != nil {
		return nil, describe(doc, err)
	}
	if node := tooDeep(file); node != nil {
		return nil, &source.Error{At: spanAt(doc, node.Pos()), Cause: nestingCause}
	}
	return file, nil
}

func parseBash(text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
}

// tightSubshell matches the start of `$((command) 2>&1)`. Bash reads it as a subshell once it proves not to be
// arithmetic, and the parser does not. Spaces in place of the inner parentheses keep the offsets.
var tightSubshell = lazyre.New(`\$\(\(([^()\n]+)\)(\s*(?:\d?>[>&]?[\w/]|\| ))`)

// zshSource replaces zsh's name for the present file with text of the same length. Scripts for both shells
// give it as the default of $BASH_SOURCE, so Bash never expands it.
var zshSource = strings.NewReplacer("${(%):-%x}", "${0:-zsh_}", "${(%):-%N}", "${0:-zsh_}")

// maxWords bounds the memory of the tree, which is hundreds of bytes for each word.
const maxWords = 200_000

func hasTooManyWords(text string) bool {
	if len(text) <= maxWords {
		return false
	}
	words := 0
	for range strings.FieldsSeq(text) {
		if words++; words > maxWords {
			return true
		}
	}
	return false
}

// validUTF8 replaces each invalid byte, which the parser refuses even in a comment, and keeps offsets.
func validUTF8(text string) string {
	if strings.ToValidUTF8(text, "") == text {
		return text
	}
	repaired := []byte(text)
	for i, r := range text {
		if r == '\uFFFD' && !strings.HasPrefix(text[i:], "\uFFFD") {
			repaired[i] = '?'
		}
	}
	return string(repaired)
}

func describe(doc *value.Doc, err error) *source.Error {
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		if strings.HasPrefix(fault.Text, "nesting is deeper") { // the parser's own limit, which is higher
			fault.Text = nestingCause
		}
		return &source.Error{At: spanAt(doc, fault.Pos), Cause: fault.Text}
	}
	if fault, ok := errors.AsType[syntax.LangError](err); ok {
		return &source.Error{At: spanAt(doc, fault.Pos), Cause: "Bash does not have " + fault.Feature}
	}
	return &source.Error{At: doc.Span(0, 0), Cause: err.Error()}
}

func spanAt(doc *value.Doc, pos syntax.Pos) source.Span {
	offset := min(int(pos.Offset()), len(doc.Text))
	return doc.Span(offset, offset+1)
}

// tooDeep returns the first node that lies past the nesting limit, or nil.
func tooDeep(file *syntax.File) (found syntax.Node) {
	depths := []int{0}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			depths = depths[:len(depths)-1]
			return true
		}
		depth := depths[len(depths)-1]
		if nests(node) {
			depth++
		}
		if found == nil && depth > source.MaxNesting {
			found = node
		}
		if found == nil {
			depths = append(depths, depth)
		}
		return found == nil
	})
	return found
}

// nests reports whether a node counts as a level. Every cycle in the grammar passes through one that does.
func nests(node syntax.Node) bool {
	switch node.(type) {
	case *syntax.Stmt, *syntax.Word, *syntax.Lit, *syntax.CallExpr, *syntax.File, *syntax.Assign, *syntax.Redirect:
		return false
	}
	return true
}
