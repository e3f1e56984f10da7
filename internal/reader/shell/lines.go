package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/reader/command"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/value"
)

// sampleName stands for a computed host name, and is as long as sampleAddress and as an unknown's mask.
const sampleName = "ec2-a.aws.io"

// sampleNetwork stands for an address that comes with a prefix length, as some providers give it.
const sampleNetwork = sampleAddress + "/24"

var (
	addressAttribute = lazyre.New(`(^|[._])(ip|ipv4|(ip|ipv4)_address(es\[\d+\])?)$`)
	nameAttribute    = lazyre.New(`(^|[._])(dns|fqdn|dns_name)$`)
)

// sampled returns a line with a typical value for each computed address and host name, for a pattern to be tried
// on. Offsets into it are those of the flat line. It is exact when no other unknown is left.
func sampled(line value.Value) (f flat, text string, exact bool) {
	f = flatten(line)
	var filled strings.Builder
	for _, segment := range line.Segments() {
		switch filled.WriteString(segment.Text); {
		case segment.Symbol == nil:
		case addressAttribute.MatchString(segment.Symbol.Ref.Attr):
			filled.WriteString(sampleAddress)
		case nameAttribute.MatchString(segment.Symbol.Ref.Attr):
			filled.WriteString(sampleName)
		default:
			filled.WriteString(strings.Repeat(mask, len(sampleAddress)))
		}
	}
	if text = filled.String(); len(text) != len(f.text) {
		text = f.text
	}
	return f, text, !strings.Contains(text, mask)
}

// matchesLine says whether a pattern is in a line. Beside literal text an unknown is taken for a value, in which
// a pattern that looks for a label finds nothing.
func matchesLine(pattern *regexp.Regexp, line value.Value) value.Truth {
	if text, known := line.Text(); known && !strings.Contains(text, mask) {
		return value.TruthOf(pattern.MatchString(text))
	}
	_, text, exact := sampled(line)
	switch {
	case pattern.MatchString(text):
		return value.Yes
	case exact:
		return value.No
	case strings.Trim(text, mask+blanks+`",`) == "" || pattern.MatchString(strings.ReplaceAll(text, strings.Repeat(mask, len(sampleAddress)), sampleAddress)):
		return value.Maybe
	}
	return value.No
}

// looseLines cuts text into lines, taking each unknown for a part of one.
func (s *session) looseLines(text value.Value) (lines []value.Value, ok bool) {
	count := strings.Count(text.Skeleton(""), "\n")
	if s.spend(text.Size() + 4*segmentCost*min(count, maxPieces)); count > maxPieces || s.spent() {
		return nil, false
	}
	lines = text.Split("\n")
	if last := len(lines) - 1; lines[last].Skeleton(mask) == "" {
		lines = lines[:last]
	}
	return lines, true
}

func openLike(original, text value.Value) value.Value {
	if original.IsOpen() {
		return text.Opened()
	}
	return text
}

// areThere reports whether all the names are of files whose text can be had.
func (sh *shell) areThere(names []value.Value) bool {
	return !slices.ContainsFunc(names, func(name value.Value) bool { return sh.lookupFile(name).State != overlay.File })
}

var grepFlags = []string{"-E", "-F", "-P", "-o", "-v", "-i", "-w", "-x", "-e", "-m", "-A", "-s"}

func (sh *shell) grep(c call) value.Value {
	o := parseOptions(c.args, "-e -m -A -B -C -f")
	patterns, names := o.all("-e"), o.operands
	if len(patterns) == 0 {
		patterns, names = o.operand(0).Each(), drop(names, 1)
	}
	most, mostKnown := o.get("-m").Or(number(maxPieces, c.at)).Int()
	after, afterKnown := o.get("-A").Or(number(0, c.at)).Int()
	if len(patterns) != 1 || !patterns[0].IsKnown() || len(names) > 1 || !sh.areThere(names) || !mostKnown || !afterKnown ||
		slices.ContainsFunc(o.flags, func(f flag) bool { return !slices.Contains(grepFlags, f.name) }) {
		return value.Value{}
	}
	text := sh.inputOf(names, c.at)
	pattern := sh.compile(grepExpression(patterns[0].KnownText(), c.name, o), text)
	lines, ok := sh.looseLines(text)
	if pattern == nil || !ok {
		return value.Value{}
	}
	var found []value.Value
	trailing := 0
	for _, line := range lines {
		matches := matchesLine(pattern, line)
		if o.has("-v") {
			matches = matches.Not()
		}
		switch {
		case matches == value.Maybe:
			return value.Value{}
		case matches == value.Yes && most > 0 && o.has("-o"):
			parts, whole := matchedParts(pattern, line)
			if found, most = append(found, parts...), most-1; !whole {
				return value.Value{}
			}
		case matches == value.Yes && most > 0:
			found, most, trailing = append(found, line), most-1, after
		case trailing > 0:
			found, trailing = append(found, line), trailing-1
		}
	}
	if len(found) == 0 && !o.has("-v") {
		return sh.missedLines(pattern, lines, c)
	}
	return openLike(text, joinLines(found, c))
}

// missedLines is what grep prints when it finds nothing. Where only Terraform's quotes are in the way, that is
// a fault of its own. Otherwise the text is likely to be another by the time that it is searched.
func (sh *shell) missedLines(pattern *regexp.Regexp, lines []value.Value, c call) value.Value {
	for _, line := range lines {
		_, text, _ := sampled(line)
		if _, read := command.MarkIn(line); !read.IsZero() && pattern.MatchString(strings.ReplaceAll(text, `"`, "")) {
			sh.world.Results().MissesQuoted(line, c.at)
		}
	}
	return value.Value{}
}

func grepExpression(pattern, program string, o options) string {
	switch {
	case o.has("-F") || program == "fgrep":
		pattern = regexp.QuoteMeta(pattern)
	case !o.has("-P"):
		pattern = translateRegexp(pattern, o.has("-E") || program == "egrep", 0)
	case strings.Count(pattern, `\K`) == 1:
		pattern = "(?:" + strings.Replace(pattern, `\K`, ")(?P<kept>", 1) + ")"
	}
	if o.has("-x") {
		pattern = "^(?:" + pattern + ")$"
	} else if o.has("-w") {
		pattern = `\b(?:` + pattern + `)\b`
	}
	if o.has("-i") {
		return "(?i)" + pattern
	}
	return pattern
}

// matchedParts returns what grep -o prints of a line, unless that cuts an unknown in two.
func matchedParts(pattern *regexp.Regexp, line value.Value) (parts []value.Value, whole bool) {
	f, text, _ := sampled(line)
	group := 2 * max(pattern.SubexpIndex("kept"), 0)
	for _, match := range pattern.FindAllStringSubmatchIndex(text, maxPieces) {
		if match = match[group : group+2]; f.splitsUnknown(match) {
			return nil, false
		}
		if match[1] > match[0] {
			parts = append(parts, f.Slice(match[0], match[1]))
		}
	}
	return parts, true
}

var (
	// awkProgram matches one print, of every line or of those that a pattern or a number picks.
	awkProgram = lazyre.New(`^\s*(?:/((?:[^/\\]|\\.)+)/|NR\s*==\s*(\d+))?\s*\{\s*print\s+((?:\$\d+|\$NF|"[^"\\]*"|[ ,])+?)\s*(;\s*exit)?[\s;]*\}\s*$`)
	awkItem    = lazyre.New(`\$\d+|\$NF|"[^"]*"|,`)
)

func (sh *shell) awk(c call) value.Value {
	o := parseOptions(c.args, "-F -v -f")
	program := awkProgram.FindStringSubmatch(o.operand(0).KnownText())
	separator := o.get("-F").KnownText()
	if program == nil || len(o.flags) != len(o.all("-F")) || len(o.flags) > 0 && !isPlainSeparator(separator) || !sh.areThere(o.operands[1:]) {
		return value.Value{}
	}
	text := sh.inputOf(o.operands[1:], c.at)
	pattern := sh.compile(translateRegexp(program[1], true, '/'), text)
	lines, known := sh.lines(text)
	if !known || pattern == nil {
		return value.Value{}
	}
	var printed []value.Value
	for i, line := range lines {
		matches := matchesLine(pattern, line)
		if matches == value.Maybe || !line.IsKnown() && mayHoldSeparator(separator) {
			return value.Value{}
		}
		if matches == value.Yes && (program[2] == "" || program[2] == strconv.Itoa(i+1)) {
			if printed = append(printed, sh.awkPrint(program[3], line, separator, c)); program[4] != "" {
				break
			}
		}
	}
	if len(printed) == 0 {
		return value.Value{}
	}
	return joinLines(printed, c)
}

func isPlainSeparator(separator string) bool {
	return len(separator) == 1 || separator != "" && regexp.QuoteMeta(separator) == separator
}

// mayHoldSeparator reports whether a computed value may have a separator in it.
func mayHoldSeparator(separator string) bool {
	return separator != "" && strings.Contains(sampleNetwork, separator)
}

func (sh *shell) awkPrint(items string, line value.Value, separator string, c call) value.Value {
	fields := sh.words(line)
	if separator != "" && separator != " " {
		fields = line.Split(separator)
	}
	var parts []value.Value
	for _, item := range awkItem.FindAllString(items, -1) {
		switch position, _ := strconv.Atoi(item[1:]); {
		case item == ",":
			parts = append(parts, value.Literal(" "))
		case item[0] == '"':
			parts = append(parts, value.NewText(item[1:len(item)-1], c.at))
		case item == "$NF":
			parts = append(parts, lastOf(fields))
		case position == 0:
			parts = append(parts, line)
		default:
			parts = append(parts, itemAt(fields, position-1))
		}
	}
	return sh.concat(c.at, parts...)
}
