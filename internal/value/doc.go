package value

import (
	"sort"
	"strconv"
	"strings"

	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
)

// Doc is a string laid flat for a parser. Each unknown is a token of lowercase letters and digits, which
// any syntax takes for a plain word. Ranges of the text map back to values and to source spans.
type Doc struct {
	Text string
	// File is set when the text is exactly that of a file.
	File *source.File
	// Open is set when a part of the text may repeat; see Value.IsOpen.
	Open bool

	at       source.Span
	pieces   []piece
	prefix   string
	unknowns []int // the first piece of each
}

type piece struct {
	start, end int
	segment    Segment
}

const tokenDigits = 7

// FileDoc returns the text of a file.
func FileDoc(file *source.File) *Doc { return &Doc{Text: file.Text, File: file, at: file.All()} }

// NewDoc lays a value flat.
func NewDoc(v Value) *Doc {
	doc := &Doc{Open: v.IsOpen(), at: v.Span()}
	if v.n != nil && (v.n.partial || v.n.kind > String) {
		doc.prefix = freePrefix(v.Skeleton(" "))
	}
	var text strings.Builder
	if v.Kind() == String {
		text.Grow(v.Size())
	}
	numbers := map[tokenIdentity]int{}
	var few [2]Segment
	segments := v.segmentsIn(few[:0])
	doc.pieces = make([]piece, 0, len(segments))
	for _, whole := range segments {
		first := len(doc.pieces)
		doc.pieces = align(doc.pieces, whole)
		if whole.Symbol != nil {
			number, seen := numbers[identityOf(whole.Symbol)]
			if !seen {
				number = len(doc.unknowns)
				numbers[identityOf(whole.Symbol)] = number
				doc.unknowns = append(doc.unknowns, first)
			}
			doc.pieces[first].start = text.Len()
			digits := strconv.Itoa(number)
			text.WriteString(doc.prefix + "0000000"[:max(0, tokenDigits-len(digits))] + digits + "x" + whole.Text)
			doc.pieces[first].end = text.Len()
			continue
		}
		for i := first; i < len(doc.pieces); i++ {
			p := &doc.pieces[i]
			p.start = text.Len()
			text.WriteString(p.segment.Text)
			p.end = text.Len()
		}
	}
	doc.Text = text.String()
	return doc
}

// tokenIdentity gives one attribute one token, so that a parser sees a repeated host as repeated.
type tokenIdentity struct {
	symbol     *Symbol
	root, name string
}

func identityOf(symbol *Symbol) tokenIdentity {
	if symbol.Kind == Attribute {
		return tokenIdentity{root: symbol.Ref.Root, name: symbol.Name}
	}
	return tokenIdentity{symbol: symbol}
}

var takenPrefix = lazyre.New(`zq\d+q`)

// freePrefix returns a token prefix that the text lacks, so that no token can be forged.
func freePrefix(text string) string {
	if !strings.Contains(text, "zq") {
		return "zq0q"
	}
	taken := map[string]bool{}
	for _, prefix := range takenPrefix.FindAllString(text, -1) {
		taken[prefix] = true
	}
	for n := 0; ; n++ {
		if prefix := "zq" + strconv.Itoa(n) + "q"; !taken[prefix] {
			return prefix
		}
	}
}

// alignWindow bounds the search for each word, which keeps alignment linear.
const alignWindow = 512

// align cuts a segment into pieces whose text is exactly that of their span, as far as quoting,
// indentation, folding and escapes allow.
func align(pieces []piece, whole Segment) []piece {
	written := whole.At.Text()
	if whole.Symbol != nil || written == "" || written == whole.Text {
		return append(pieces, piece{segment: whole})
	}
	cut := func(text string, start, end int) piece {
		part := whole
		part.Text, part.At = text, whole.At.File.Span(whole.At.Start+start, whole.At.Start+end)
		return piece{segment: part}
	}
	if start := strings.Index(written, whole.Text); start >= 0 {
		return append(pieces, cut(whole.Text, start, start+len(whole.Text)))
	}
	cursor := 0
	for rest := whole.Text; rest != ""; {
		length := strings.IndexAny(rest, " \t\n\"'\\")
		if length < 0 {
			length = len(rest)
		}
		word := rest[:max(length, 1)]
		rest = rest[len(word):]
		found := strings.Index(written[cursor:min(len(written), cursor+len(word)+alignWindow)], word)
		switch {
		case found >= 0 && (length > 0 || found <= 1):
			cursor += found + len(word)
			pieces = append(pieces, cut(word, cursor-len(word), cursor))
		case length > 0:
			pieces = append(pieces, cut(word, cursor, len(written)))
		default:
			pieces = append(pieces, cut(word, cursor, cursor))
		}
	}
	return pieces
}

// HasToken reports whether text from this document holds an unknown.
func (d *Doc) HasToken(text string) bool { return d.prefix != "" && strings.Contains(text, d.prefix) }

// segments returns the segments of a range. An unknown that the range touches is given whole.
func (d *Doc) segments(start, end int) []Segment {
	pieces := d.piecesIn(start, end)
	segments := make([]Segment, len(pieces))
	for i := range pieces {
		segments[i] = pieces[i].within(start, end)
	}
	return segments
}

func (d *Doc) piecesIn(start, end int) []piece {
	rest := d.pieces[sort.Search(len(d.pieces), func(i int) bool { return d.pieces[i].end > start }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].start >= end })]
}

// within returns the part of the piece that lies in a range.
func (p *piece) within(start, end int) Segment {
	segment := p.segment
	if segment.Symbol == nil {
		from, to := max(start, p.start)-p.start, min(end, p.end)-p.start
		if segment.At.End-segment.At.Start == len(segment.Text) {
			segment.At.Start, segment.At.End = segment.At.Start+from, segment.At.Start+to
		}
		segment.Text = segment.Text[from:to]
	}
	return segment
}

// Span returns the place in the source of a range of the text.
func (d *Doc) Span(start, end int) source.Span {
	if d.File != nil {
		return d.File.Span(start, end)
	}
	start = min(start, len(d.Text)-1)
	return d.cover(start, max(end, start+1))
}

// cover joins the places of a range's segments for as long as they run on in the source.
func (d *Doc) cover(start, end int) source.Span {
	var span source.Span
	pieces := d.piecesIn(start, end)
	for i := range pieces {
		place := pieces[i].within(start, end).Place()
		switch {
		case span.IsZero():
			span = place
		case place.File == span.File && place.Start >= span.Start && place.Start <= span.End+alignWindow:
			span.End = max(span.End, place.End)
		}
	}
	return span.Or(d.at)
}

// Slice returns a range of the text as a String, with its unknowns and places.
func (d *Doc) Slice(start, end int) Value {
	if d.File != nil || start >= end {
		return NewText(d.Text[start:max(start, end)], d.Span(start, end))
	}
	return d.text(start, end, d.cover(start, end))
}

// text returns a range as a String at a place. Most ranges are one run of text that is written just there.
func (d *Doc) text(start, end int, at source.Span) Value {
	if pieces := d.piecesIn(start, end); len(pieces) == 1 {
		if only := pieces[0].within(start, end); only.Text != "" && only == (Segment{Text: only.Text, At: at}) {
			return NewText(only.Text, at)
		}
	}
	return NewString(d.segments(start, end), at)
}

// Decode returns the String for text that a parser made of a range, as by removing quotes. Tokens in it
// become their unknowns again.
func (d *Doc) Decode(text string, start, end int) Value {
	if d.File != nil {
		return NewText(text, d.File.Span(start, end))
	}
	if offset := strings.Index(d.Text[start:end], text); offset >= 0 && text != "" {
		return d.text(start+offset, start+offset+len(text), d.Span(start, end))
	}
	literal := Segment{At: d.Span(start, end)}
	for _, segment := range d.segments(start, end) {
		literal.trail = literal.trail.join(segment.trail)
	}
	var segments []Segment
	for text != "" {
		before, unknown, after := d.cutToken(text)
		if literal.Text = before; before != "" {
			segments = append(segments, literal)
		}
		if unknown.Symbol != nil {
			segments = append(segments, unknown)
		}
		text = after
	}
	return NewString(segments, literal.At)
}

// cutToken cuts text around its first token. A token that a parser damaged is still an unknown.
func (d *Doc) cutToken(text string) (before string, unknown Segment, after string) {
	if !d.HasToken(text) {
		return text, Segment{}, ""
	}
	before, after, _ = strings.Cut(text, d.prefix)
	if len(after) > tokenDigits && after[tokenDigits] == 'x' {
		if number, err := strconv.ParseUint(after[:tokenDigits], 10, 31); err == nil && int(number) < len(d.unknowns) {
			return before, d.pieces[d.unknowns[number]].segment, after[tokenDigits+1:]
		}
	}
	return before, Segment{Symbol: &Symbol{Name: "unknown"}, At: d.at}, strings.TrimLeft(after, "0123456789")
}

// blot is a byte that valid text lacks.
const blot = "\xff"

// literal returns the text with its tokens blotted out, to be searched.
func (d *Doc) literal() string {
	if len(d.unknowns) == 0 {
		return d.Text
	}
	text := []byte(d.Text)
	for _, p := range d.pieces {
		for i := p.start; i < p.end && p.segment.Symbol != nil; i++ {
			text[i] = blot[0]
		}
	}
	return string(text)
}

// Split cuts a string at each separator in its literal text.
func (v Value) Split(separator string) []Value {
	if v.n == nil {
		return []Value{Literal("")}
	}
	doc := NewDoc(v)
	var fields []Value
	start := 0
	for field := range strings.SplitSeq(doc.literal(), separator) {
		fields = append(fields, doc.Slice(start, start+len(field)))
		start += len(field) + len(separator)
	}
	return fields
}

// Cut cuts a string at the first separator in its literal text.
func (v Value) Cut(separator string) (before, after Value, found bool) {
	if !strings.Contains(v.Skeleton(blot), separator) {
		return v, Value{}, false
	}
	doc := NewDoc(v)
	index := strings.Index(doc.literal(), separator)
	return doc.Slice(0, index), doc.Slice(index+len(separator), len(doc.Text)), true
}

// Trim drops the characters of a set from both ends of a string's literal text.
func (v Value) Trim(set string) Value {
	if text := v.Skeleton(blot); strings.Trim(text, set) == text {
		return v
	}
	doc := NewDoc(v)
	rest := strings.TrimLeft(doc.literal(), set)
	start := len(doc.Text) - len(rest)
	end := start + len(strings.TrimRight(rest, set))
	trimmed := doc.Slice(start, end)
	trimmed.n.open = doc.Open
	return trimmed
}
