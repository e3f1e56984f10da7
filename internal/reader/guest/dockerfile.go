package guest

import (
	"strings"

	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// instruction is one instruction of a Dockerfile, with its continuation lines joined.
type instruction struct {
	keyword string // in upper case
	text    value.Value
	// heredocs holds the here-documents that follow it.
	heredocs []heredoc
}

type heredoc struct {
	name string
	body value.Value
}

var (
	escapeDirective = lazyre.New("(?i)^(?:#\\s*\\w+\\s*=.*\n)*?#\\s*escape\\s*=\\s*`")
	heredocOpener   = lazyre.New(`(?:^|\s)\d*<<-?["']?([A-Za-z_][\w.-]*)["']?`)
)

// dockerLines walks the lines of a Dockerfile.
type dockerLines struct {
	doc    *value.Doc
	offset int
	escape string
}

func (l *dockerLines) done() bool { return l.offset >= len(l.doc.Text) }

// next returns the range of the next line, without its line end.
func (l *dockerLines) next() (start, end int) {
	start = l.offset
	line, _, _ := strings.Cut(l.doc.Text[start:], "\n")
	l.offset = min(start+len(line)+1, len(l.doc.Text))
	return start, start + len(line)
}

// parseDockerfile cuts a Dockerfile into instructions.
func parseDockerfile(doc *value.Doc) []instruction {
	lines := &dockerLines{doc: doc, escape: `\`}
	if escapeDirective.MatchString(doc.Text) {
		lines.escape = "`"
	}
	var instructions []instruction
	for !lines.done() {
		if next, ok := lines.instruction(); ok {
			instructions = append(instructions, next)
		}
	}
	return instructions
}

func (l *dockerLines) instruction() (next instruction, ok bool) {
	var parts []value.Value
	first, last := 0, 0
	for continued := true; continued && !l.done(); {
		start, end := l.next()
		line := strings.TrimRight(l.doc.Text[start:end], " \t")
		body := strings.TrimLeft(line, " \t")
		if body == "" || body[0] == '#' {
			continue
		}
		line, continued = strings.CutSuffix(line, l.escape)
		last = start + len(line)
		if next.keyword == "" {
			fields := strings.Fields(line)
			if len(fields) == 0 {
				continue
			}
			next.keyword = strings.ToUpper(fields[0])
			_, rest, _ := strings.Cut(line, fields[0])
			start = last - len(strings.TrimLeft(rest, " \t"))
			first = start
		}
		parts = append(parts, l.doc.Slice(start, last))
	}
	if next.keyword == "" {
		return next, false
	}
	next.text = value.Concat(l.doc.Span(first, last), parts...)
	if next.keyword == "RUN" || next.keyword == "COPY" || next.keyword == "ADD" {
		for _, match := range heredocOpener.FindAllStringSubmatch(skeleton(next.text), -1) {
			next.heredocs = append(next.heredocs, l.heredoc(match[1]))
		}
	}
	return next, true
}

func (l *dockerLines) heredoc(name string) heredoc {
	first := l.offset
	for !l.done() {
		if start, end := l.next(); strings.TrimSpace(l.doc.Text[start:end]) == name {
			return heredoc{name, l.doc.Slice(first, start)}
		}
	}
	return heredoc{name, l.doc.Slice(first, l.offset)}
}

var dockerWord = lazyre.New(`(?:[^\s"']|"(?:[^"\\]|\\.)*"|'[^']*')+`)

// fields cuts the text of an instruction at blanks that are outside quotes.
func fields(text value.Value) []value.Value {
	doc := value.NewDoc(text)
	var all []value.Value
	for _, at := range dockerWord.FindAllStringIndex(doc.Text, -1) {
		all = append(all, doc.Slice(at[0], at[1]))
	}
	return all
}

var leadingFlags = lazyre.New(`^(?:\s*--\S+)*\s*`)

// cutFlags splits the options of an instruction, such as --from=build, from the rest of it.
func cutFlags(text value.Value) (flags string, rest value.Value) {
	doc := value.NewDoc(text)
	flags = leadingFlags.FindString(doc.Text)
	return flags, doc.Slice(len(flags), len(doc.Text))
}

var dockerVariable = lazyre.New(`\$(?:(\w+)|\{(\w+)(?:(:?[-+?#%/])([^}]*))?\})`)

// substitute replaces the build arguments and environment variables in a word, and drops its quotes.
func (r *recorder) substitute(text value.Value, variables map[string]value.Value) value.Value {
	text = text.Trim(`"'`)
	doc := value.NewDoc(text)
	var parts []value.Value
	done := 0
	for _, at := range dockerVariable.FindAllStringSubmatchIndex(doc.Text, -1) {
		name := doc.Text[max(at[2], at[4]):max(at[3], at[5])]
		replacement := variables[name]
		switch {
		case at[6] < 0:
		case !strings.HasSuffix(doc.Text[at[6]:at[7]], "-"):
			replacement = value.Value{}
		case skeleton(replacement) == "":
			replacement = doc.Slice(at[8], at[9])
		}
		if !r.afford(replacement.Size()+stepCost*replacement.SegmentCount(), text.Span()) {
			return value.NewOpaque("word", text.Span())
		}
		parts = append(parts, doc.Slice(done, at[0]), replacement.OrOpaque("$"+name, text.Span()))
		done = at[1]
	}
	return value.Concat(text.Span(), append(parts, doc.Slice(done, len(doc.Text)))...)
}
