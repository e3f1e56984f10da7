package listing

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"seamlint/internal/budget"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

const (
	// maxRange bounds the hosts that one name expands to, and maxExpanded the bytes of all of a source's.
	maxRange    = 10_000
	maxExpanded = 4 << 20
	// maxName is longer than any host name, ranges and all.
	maxName = 1024
	// hostCost and varCost are roughly what a host and a variable take in memory.
	hostCost, varCost = 192, 16

	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var hostRange = lazyre.New(`\[(?:[a-zA-Z]:[a-zA-Z]|[0-9a-fA-F]+:[0-9a-fA-F]+)(?::\d+)?\]`)

func isDottedName(text string) bool {
	isForeign := func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for label := range strings.SplitSeq(text, ".") {
		if label == "" || label[0] == '-' || label != "_" && strings.TrimRight(label, "-_") != label || strings.ContainsFunc(label, isForeign) {
			return false
		}
	}
	return true
}

// SplitAddress cuts the port from host:port or [host]:port. Text that is no host name or address, with or
// without ranges, is returned whole, with false.
func SplitAddress(text string) (host, port string, ok bool) {
	if isHost(text) {
		return text, "", true
	}
	colon := strings.LastIndexByte(text, ':')
	if colon < 1 || colon > maxName || !isDigits(text[colon+1:]) {
		return text, "", false
	}
	host, port = text[:colon], text[colon+1:]
	if host[0] == '[' && host[len(host)-1] == ']' && isHost(host[1:len(host)-1]) {
		return host[1 : len(host)-1], port, true
	}
	if isDottedName(hostRange.ReplaceAllString(host, "0")) {
		return host, port, true
	}
	return text, "", false
}

func isHost(text string) bool {
	if len(text) > maxName {
		return false
	}
	if strings.Contains(text, "[") {
		text = hostRange.ReplaceAllString(text, "0")
	}
	if !strings.Contains(text, ":") {
		return isDottedName(text)
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// portValue returns the port with which a document ends, or Absent for "".
func portValue(doc *value.Doc, port string) value.Value {
	if port == "" {
		return value.Value{}
	}
	text := doc.Slice(len(doc.Text)-len(port), len(doc.Text))
	if number, ok := text.Int(); ok {
		return value.NewInt(number, text.Span())
	}
	return text
}

// addPattern adds the hosts that a name with a port and ranges stands for. The error says why Ansible refuses it.
func (l *Listing) addPattern(host Host) error {
	written := host.Name
	if text, known := written.Text(); known && !strings.ContainsAny(text, ":[") {
		l.Add(host)
		return nil
	}
	doc := value.NewDoc(written)
	name, port, _ := SplitAddress(doc.Text)
	if before, after, found := strings.Cut(name, ":"); found && doc.HasToken(after) && isHost(before) && isHost(after) {
		name, port = before, after
	}
	host.Port = portValue(doc, port)
	names, err := l.expand(name, len(name)+hostCost+varCost*len(host.Vars))
	if errors.Is(err, errTooMany) || err != nil && doc.HasToken(name) && !isBracketed(name) {
		head, _, _ := strings.Cut(name, "[")
		host.Name = value.Concat(written.Span(), doc.Slice(0, len(head)), value.NewOpaque("range", written.Span()))
		host.Several = true
		l.Add(host)
		if errors.Is(err, errTooMany) {
			l.noteUnexpanded(written.Span())
		}
		return nil
	}
	for _, name := range names {
		if name != doc.Text {
			host.Name = doc.Decode(name, 0, len(doc.Text)).At(written.Span())
		}
		l.Add(host)
	}
	return err
}

// ranges returns the budget for expanding the source's ranges.
func (l *Listing) ranges() *budget.Budget {
	if l.expanded == nil {
		l.expanded = budget.New(maxExpanded)
	}
	return l.expanded
}

func (l *Listing) noteUnexpanded(at source.Span) {
	if l.unexpanded++; l.unexpanded == 1 {
		l.Gaps = append(l.Gaps, source.Gap{At: at, What: "the hosts of this range", Reason: fmt.Sprintf("they are past the limit of %d hosts in a range, or of %d steps for all ranges", maxRange, maxExpanded)})
	}
}

// isBracketed reports whether a name holds brackets with no colon between them, which no unknown word can fix.
func isBracketed(name string) bool {
	_, inside, _ := strings.Cut(name, "[")
	inside, _, _ = strings.Cut(inside, "]")
	return !strings.Contains(inside, ":")
}

var errTooMany = errors.New("too many hosts")

// expand returns the names that the ranges in a name give, each of which costs some of the budget.
func (l *Listing) expand(name string, cost int) ([]string, error) {
	if !strings.Contains(name, "[") {
		return []string{name}, nil
	}
	if len(name) > maxName {
		return nil, errTooMany
	}
	var heads []string
	var ranges [][]string
	count := 1
	for strings.Contains(name, "[") {
		head, rest, _ := strings.Cut(name, "[")
		bounds, tail, closed := strings.Cut(rest, "]")
		if !closed {
			return nil, errors.New("has a [ that is never closed")
		}
		members, err := rangeMembers(bounds, min(maxRange, l.ranges().Left()/cost)/count)
		if len(members) == 0 {
			return nil, err
		}
		l.ranges().Spend(len(members))
		heads, ranges, name, count = append(heads, head), append(ranges, members), tail, count*len(members)
	}
	l.ranges().Spend(count * cost)
	names := make([]string, count)
	for n := range names {
		var text strings.Builder
		stride := count
		for i, members := range ranges {
			stride /= len(members)
			text.WriteString(heads[i])
			text.WriteString(members[n/stride%len(members)])
		}
		names[n] = text.String() + name
	}
	return names, nil
}

// rangeMembers expands begin:end or begin:end:step, of at most limit members.
func rangeMembers(bounds string, limit int) ([]string, error) {
	parts := strings.SplitN(bounds, ":", 4)
	if len(parts) == 2 {
		parts = append(parts, "1")
	}
	if len(parts) != 3 || parts[1] == "" {
		return nil, errors.New("has brackets that are not a range such as [1:3]")
	}
	if parts[0] == "" {
		parts[0] = "0"
	}
	first, last, spell, err := rangeEnds(parts[0], parts[1])
	if err != nil {
		return nil, err
	}
	step, err := strconv.Atoi(parts[2])
	switch {
	case err != nil || step == 0:
		return nil, errors.New("has a range whose step is not a positive number")
	case step < 0 || first < 0:
		return nil, errTooMany
	case last < first:
		return nil, nil
	case (last-first)/step >= limit:
		return nil, errTooMany
	}
	members := make([]string, (last-first)/step+1)
	for i := range members {
		members[i] = spell(first + i*step)
	}
	return members, nil
}

func rangeEnds(begin, end string) (first, last int, spell func(int) string, err error) {
	first, last = strings.Index(letters, begin), strings.Index(letters, end)
	if first >= 0 && last >= 0 {
		if first > last {
			return 0, 0, nil, errors.New("has a range that runs backwards")
		}
		return first, last, func(i int) string { return letters[i : i+1] }, nil
	}
	width := 0
	if len(begin) > 1 && begin[0] == '0' {
		if width = len(begin); width != len(end) {
			return 0, 0, nil, errors.New("has a zero-padded range whose ends differ in length")
		}
	}
	first, firstErr := strconv.Atoi(begin)
	last, lastErr := strconv.Atoi(end)
	switch err := errors.Join(firstErr, lastErr); {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, 0, nil, errors.New("has a range whose ends are neither numbers nor letters")
	case err != nil:
		return 0, 0, nil, errTooMany
	}
	return first, last, func(i int) string { return fmt.Sprintf("%0*d", width, i) }, nil
}
