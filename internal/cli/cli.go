// Package cli is seamlint's command line.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seamlint/internal/handoff"
	"seamlint/internal/result/report"
	"seamlint/internal/rule"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailed   = 2
)

const (
	// deadline is the last resort against a library that never returns. Budgets end all other work long before.
	deadline = 10 * time.Minute
)

// Main runs the process's command line with a set of rules, and returns its exit code.
func Main(rules rule.Set) int {
	paceCollector()
	watchdog := time.AfterFunc(deadline, func() {
		fmt.Fprintf(os.Stderr, "seamlint: gave up after %v, which is a bug in seamlint\n", deadline)
		os.Exit(exitFailed)
	})
	return (&app{rules: rules, watchdog: watchdog, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).run(os.Args[1:])
}

// app is one run of the program.
type app struct {
	rules          rule.Set
	watchdog       *time.Timer
	stdin          io.Reader
	stdout, stderr io.Writer
	color          *choice
	// exit is the code of a command that returns no error.
	exit int
}

func (a *app) run(args []string) (exit int) {
	defer func() {
		if cause := recover(); cause != nil {
			a.reportBugs(report.NewMasker(nil), []handoff.Bug{{Where: "the run", Cause: fmt.Sprintf("%v\n%s", cause, debug.Stack())}})
			exit = exitFailed
		}
	}()
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for the process's own
	command, err := root.ExecuteC()
	if err == nil {
		return a.exit
	}
	a.say("seamlint: %s\n", report.Plain(report.NewMasker(nil).Text(err.Error())))
	if _, ok := errors.AsType[usageError](err); ok {
		a.say("Run \"%s --help\" for usage.\n", command.CommandPath())
	}
	return exitFailed
}

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (a *app) rootCommand() *cobra.Command {
	root := a.checkCommand()
	root.Use = "seamlint [PATH...]"
	root.Long = "seamlint checks the handoff from Terraform to Ansible, without running either.\n\n" + checkHelp
	root.SilenceErrors, root.SilenceUsage = true, true
	a.addVersionFlag(root)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(flagError)
	a.color = addChoice(root, root.PersistentFlags(), "color", "colour the text: `WHEN` is", "auto", "always", "never")
	root.AddCommand(a.checkCommand(), a.traceCommand(), a.rulesCommand(), a.explainCommand(), a.completionCommand())
	return root
}

// addVersionFlag stands in for cobra's own, whose wording only a template can change. With text/template in the
// program, the linker must keep every exported method, which is megabytes more to load.
func (a *app) addVersionFlag(root *cobra.Command) {
	wanted, check := root.Flags().BoolP("version", "v", false, "version for seamlint"), root.RunE
	root.RunE = func(command *cobra.Command, paths []string) error {
		if !*wanted {
			return check(command, paths)
		}
		_, err := fmt.Fprintln(a.stdout, "seamlint", version())
		return err
	}
}

// say writes to standard error, whose own failure there is nowhere to report.
func (a *app) say(format string, args ...any) { _, _ = fmt.Fprintf(a.stderr, format, args...) }

func (a *app) reportBugs(mask *report.Masker, bugs []handoff.Bug) {
	for _, bug := range bugs {
		a.exit = exitFailed
		a.say("seamlint: a bug in seamlint stopped %s. Please report it, with these lines:\n", report.Plain(bug.Where))
		for line := range strings.Lines(mask.Text(bug.Cause)) {
			a.say("  | %s\n", report.Plain(strings.TrimSuffix(line, "\n")))
		}
	}
}
