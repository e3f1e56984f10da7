package handoff

import (
	"slices"
	"strings"

	"seamlint/internal/reader/command"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// OutputForm is how an output is asked for.
type OutputForm uint8

// The ways to read Terraform's results.
const (
	PlainOutput OutputForm = iota // for people: a string keeps its quotes
	RawOutput
	JSONOutput
	WholeState
)

// OutputRead is a read of Terraform's outputs or state.
type OutputRead struct {
	At source.Span
	// Name is the output that is read. It is Absent when all of them are.
	Name value.Value
	Form OutputForm
	// Verb is the word "output" of a command.
	Verb source.Span
	// Root is nil when it cannot be told. RootGuessed is set when it rests on a directory that is not wholly known.
	Root        *Root
	RootGuessed bool
	// Assumed holds what the choice of Root rests on.
	Assumed value.Assumptions
	// Optional is set when its failure is tested for or discarded.
	Optional bool
	// HasFallback is as in flow.Step.
	HasFallback bool
	// Tested is set when a script asks whether it succeeds.
	Tested bool
	// LateFlag is a flag that follows the name, at which Terraform stops.
	LateFlag value.Value
	// Wrapper is the setup-terraform step whose wrapper adds lines to it, when what it prints is kept.
	Wrapper source.Span
	// Printed is what a command prints.
	Printed value.Value
	// Picked holds the places at which a program takes one output from all of them, and Unwrapped is where one
	// takes "value" from a single output, which has none.
	Picked    []source.Span
	Unwrapped source.Span
	// MissedBy holds the searches that would find a line, but for the quotes that are printed in it.
	MissedBy []source.Span

	// Earlier is what the same command read the time before, as in a function that is called for each root module.
	Earlier *OutputRead

	Flow *Flow
	// During is the Apply that it happens inside, or nil.
	During *Event
}

// KnowsRoot says whether the root module that is read is known, and read in full. It is never no.
func (r *OutputRead) KnowsRoot() value.Answer {
	if r.Root == nil {
		return value.Undecided(r.RootGap())
	}
	return r.Root.IsComplete()
}

// RootGap describes a read whose root module is uncertain.
func (r *OutputRead) RootGap() source.Gap {
	return source.Gap{At: r.At, What: "the root module that is read here", Reason: "its folder is not known to hold one"}
}

// Value returns the output that is read, or for all of them the document that -json prints.
func (r *OutputRead) Value() value.Value {
	unknown := value.NewOpaque(strings.TrimSpace("terraform output "+r.Name.KnownText()), r.At)
	switch {
	case r.Root == nil || r.Form == WholeState:
		return unknown
	case !r.Name.IsSet():
		return r.Root.OutputsDocument(r.At)
	}
	if output, declared := r.Root.Output(r.Name.KnownText()); declared {
		return output.Value()
	}
	return unknown
}

// OutputsDocument returns what `terraform output -json` prints for the read at a span.
func (r *Root) OutputsDocument(at source.Span) value.Value {
	entries := make([]value.Entry, len(r.Outputs))
	for i, output := range r.Outputs {
		entry := command.OutputEntry(output.Value(), output.Sensitive, output.At)
		entries[i] = value.Entry{Key: output.Name, At: output.At, Value: entry.Via(value.Origin{Kind: value.FromOutput, Name: output.Name, At: at})}
	}
	if r.Incomplete || len(r.Blocks) == 0 {
		return value.NewMap(entries, at).Opened()
	}
	return value.NewMap(entries, at)
}

// ReadsIn returns the reads that some text was made from.
func (f *Flow) ReadsIn(text value.Value) []*OutputRead {
	if len(f.Reads) == 0 {
		return nil
	}
	var reads seq.Set[*OutputRead]
	origins := text.Origins()
	for _, symbol := range text.Symbols() {
		for _, input := range symbol.From {
			origins = append(origins, input.Origins()...)
		}
	}
	for _, origin := range origins {
		if read := f.Reads[origin.At]; origin.Kind == value.FromOutput && read != nil {
			reads.Add(read)
		}
	}
	return reads.Items
}

// PrintedBy returns the read that printed this text, but for its blanks, or nil.
func (f *Flow) PrintedBy(text value.Value) *OutputRead {
	for _, read := range f.ReadsIn(text) {
		if read.Printed.IsSet() && slices.Equal(strings.Fields(read.Printed.String()), strings.Fields(text.String())) {
			return read
		}
	}
	return nil
}

// QuotedBy returns the read whose quotes, or here-document markers, are still in a word, or nil.
func (f *Flow) QuotedBy(word value.Value) *OutputRead {
	if _, read := command.MarkIn(word); !read.IsZero() {
		return f.Reads[read]
	}
	return nil
}
