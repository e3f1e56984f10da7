package shell

import (
	"slices"
	"strings"

	"seamlint/internal/value"
)

// options is a command line in the style of getopt.
type options struct {
	flags    []flag
	operands []value.Value
}

type flag struct {
	name  string
	value value.Value
}

// parseOptions reads flags wherever they stand. Those in the blank-separated list valued take a value.
func parseOptions(args []value.Value, valued string) options {
	var o options
	for len(args) > 0 {
		var closed bool
		if args, closed = o.takeFlags(args, valued); closed || len(args) == 0 {
			o.operands = append(o.operands, args...)
			break
		}
		o.operands, args = append(o.operands, args[0]), args[1:]
	}
	return o
}

// leadingOptions reads flags up to the first operand, as a command does that runs another.
func leadingOptions(args []value.Value, valued string) options {
	var o options
	o.operands, _ = o.takeFlags(args, valued)
	return o
}

func (o *options) takeFlags(args []value.Value, valued string) (rest []value.Value, closed bool) {
	for len(args) > 0 {
		word, text := args[0], args[0].Skeleton(mask)
		if len(text) < 2 || text[0] != '-' {
			break
		}
		if args = args[1:]; text == "--" {
			return args, true
		}
		if o.addFlags(word, text, valued) && len(args) > 0 {
			o.flags[len(o.flags)-1].value, args = args[0], args[1:]
		}
	}
	return args, false
}

// addFlags adds the flags of one word, and reports whether the next word is the value of the last.
func (o *options) addFlags(word value.Value, text, valued string) bool {
	if strings.HasPrefix(text, "--") {
		name, _, attached := strings.Cut(text, "=")
		_, given, _ := word.Cut("=")
		o.flags = append(o.flags, flag{name, given})
		return !attached && listed(valued, name)
	}
	for i := 1; i < min(len(text), maxChoices) && text[i] != mask[0]; i++ {
		name := "-" + text[i:i+1]
		o.flags = append(o.flags, flag{name: name})
		if listed(valued, name) {
			if i+1 < len(text) {
				o.flags[len(o.flags)-1].value = after(word, i+1)
			}
			return i+1 == len(text)
		}
	}
	return false
}

// listed reports whether a word is in a blank-separated list.
func listed(list, word string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for member := range strings.FieldsSeq(list) {
		if member == word {
			return true
		}
	}
	return false
}

func (o options) has(names ...string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return slices.Contains(names, f.name) })
}

// all returns the values of the flags that have one of the names.
func (o options) all(names ...string) []value.Value {
	var values []value.Value
	for _, f := range o.flags {
		if slices.Contains(names, f.name) && f.value.IsSet() {
			values = append(values, f.value)
		}
	}
	return values
}

// get returns the last value of a flag, or Absent.
func (o options) get(names ...string) value.Value { return lastOf(o.all(names...)) }

func (o options) operand(i int) value.Value { return itemAt(o.operands, i) }

func itemAt(list []value.Value, i int) value.Value {
	if i < 0 || i >= len(list) {
		return value.Value{}
	}
	return list[i]
}

func lastOf(list []value.Value) value.Value { return itemAt(list, len(list)-1) }

func drop(list []value.Value, count int) []value.Value { return list[min(count, len(list)):] }
