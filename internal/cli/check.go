package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seamlint/internal/check"
	"seamlint/internal/config"
	"seamlint/internal/handoff"
	"seamlint/internal/result/finding"
	"seamlint/internal/result/report"
	"seamlint/internal/source/suggest"
)

const checkHelp = `The whole root is read: the nearest folder at or above PATH that holds .seamlint.yaml or .git.
PATH, by default ".", narrows the report. A folder named like a command is written ./rules.

Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 could not run.`

// checkFlags is the command line of a check.
type checkFlags struct {
	check.Options
	format, failOn, minLevel         *choice
	output, sarif, writeBaseline     string
	lsp, fix, unsafe, diff, coverage bool
}

// conflicts holds the flags that cannot be used with some others.
var conflicts = []struct {
	flag   string
	others []string
}{
	{"write-baseline", []string{"baseline", "new-since", "min-level", "fix", "diff", "format", "output", "sarif", "coverage"}},
	{"lsp", []string{"format", "output", "sarif", "fail-on", "coverage", "write-baseline", "new-since", "fix", "diff"}},
	{"diff", []string{"format", "sarif", "coverage"}},
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check the handoff from Terraform to Ansible (the default)",
		Long:  checkHelp,
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, paths []string) error {
			if err := f.settle(command); err != nil {
				return err
			}
			return a.check(paths, f)
		},
	}
	var formats []string
	for _, format := range report.Formats() {
		formats = append(formats, format.Name)
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.format = addChoice(command, flags, "format", "the report's `FORMAT`:", formats...)
	flags.StringVar(&f.output, "output", "", "write the report to `FILE`")
	flags.StringVar(&f.sarif, "sarif", "", "also write SARIF to `FILE`")
	f.failOn = addChoice(command, flags, "fail-on", "exit 1 from this `LEVEL` up:", "warning", "error", "note", "never")
	f.minLevel = addChoice(command, flags, "min-level", "hide findings below this `LEVEL`:", "note", "warning", "error")
	flags.StringSliceVar(&f.Select, "select", nil, "run only the rules with these `IDS`, separated by commas")
	flags.StringSliceVar(&f.Disable, "disable", nil, "skip the rules with these `IDS`")
	flags.BoolVar(&f.coverage, "coverage", false, "show what was checked, and list what could not be and why")
	flags.BoolVar(&f.Strict, "strict", false, "report what could not be checked as warnings")
	flags.StringVar(&f.BaselineFile, "baseline", "", "report only findings that `FILE` does not record")
	flags.StringVar(&f.writeBaseline, "write-baseline", "", "record the present findings in `FILE` and exit 0")
	flags.StringVar(&f.NewSince, "new-since", "", "report only findings that are absent at the merge base with `REF`")
	flags.BoolVar(&f.fix, "fix", false, "apply safe fixes, and report what remains")
	flags.BoolVar(&f.unsafe, "unsafe-fixes", false, "with --fix or --diff, include the fixes that need review")
	flags.BoolVar(&f.diff, "diff", false, "print the fixes as a patch, change nothing, and exit 1 if there are any")
	flags.BoolVar(&f.NoIgnores, "no-ignores", false, "disregard seamlint:ignore comments")
	flags.BoolVar(&f.lsp, "lsp", false, "serve an editor by the Language Server Protocol, on standard input and output")
	addModelFlags(command, &f.Options)
	completeWith(command, "select", a.rules.IDs())
	completeWith(command, "disable", a.rules.IDs())
	return command
}

// addModelFlags defines the flags that change what the model holds.
func addModelFlags(command *cobra.Command, options *check.Options) {
	command.Flags().StringArrayVar(&options.Vars, "var", nil, "set a Terraform variable, as `NAME=VALUE`; may be repeated")
	command.Flags().StringArrayVar(&options.VarFiles, "var-file", nil, "read Terraform variables from `FILE`; may be repeated")
	command.Flags().StringVar(&options.ConfigFile, "config", "", "read `FILE` instead of the root's "+config.FileName)
}

// settle refuses flags that make no sense together, and completes the options.
func (f *checkFlags) settle(command *cobra.Command) error {
	flags := command.Flags()
	for _, conflict := range conflicts {
		if i := slices.IndexFunc(conflict.others, flags.Changed); i >= 0 && flags.Changed(conflict.flag) {
			return usagef("--%s cannot be used with --%s", conflict.flag, conflict.others[i])
		}
	}
	if f.unsafe && !f.fix && !f.diff {
		return usagef("--unsafe-fixes needs --fix or --diff")
	}
	if f.output != "" && f.output == f.sarif {
		return usagef("--output and --sarif name the same file")
	}
	for _, ids := range [][]string{f.Select, f.Disable} {
		for i, id := range ids {
			ids[i] = strings.TrimSpace(id)
		}
	}
	f.NoBaseline = f.writeBaseline != ""
	f.MinLevel, _ = config.LevelNamed(f.minLevel.chosen)
	return refuseEmpty(flags)
}

// withChecker opens the root of some paths for the time of some work, and shows its progress meanwhile.
func (a *app) withChecker(paths []string, options check.Options, work func(*check.Checker) error) (check.Layout, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return check.Layout{}, err
	}
	layout, err := check.Locate(workDir, paths)
	if err != nil {
		return layout, err
	}
	if isTerminal(a.stderr) {
		meter := startProgress(a.stderr)
		defer meter.stop()
		options.Progress = meter.show
	}
	checker, err := check.Open(layout, a.rules, options)
	if err != nil {
		return layout, err
	}
	defer checker.Close()
	return layout, work(checker)
}

func (a *app) check(paths []string, f checkFlags) error {
	if f.lsp {
		return a.serveEditor(paths, f.Options)
	}
	if f.fix || f.diff {
		return a.fix(paths, f)
	}
	var result *check.Result
	layout, err := a.withChecker(paths, f.Options, func(checker *check.Checker) (err error) {
		result, err = checker.Run()
		return err
	})
	if err != nil {
		return err
	}
	outcome := a.newReport(layout, result)
	defer a.reportBugs(outcome.Mask, result.Bugs)
	if f.writeBaseline != "" {
		return a.writeBaseline(f.writeBaseline, outcome)
	}
	return a.publish(outcome, f)
}

func (a *app) newReport(layout check.Layout, result *check.Result) report.Report {
	view := report.View{Layout: layout, Mask: report.NewMasker(result.Secrets), Files: report.FilesAddress(os.Getenv)}
	return report.Report{View: view, Result: result, Rules: a.rules, Version: version()}
}

// publish writes the report wherever it was asked for, and sets the exit code by its findings.
func (a *app) publish(outcome report.Report, f checkFlags) error {
	formats := report.Formats()
	format := formats[slices.IndexFunc(formats, func(format report.Format) bool { return format.Name == f.format.chosen })]
	outcome.ShowCoverage, outcome.Selected = f.coverage && format.ShowsCoverage, f.Select
	if err := a.render(f.output, outcome, format.Render); err != nil {
		return err
	}
	if f.sarif != "" {
		if err := a.render(f.sarif, outcome, report.SARIF); err != nil {
			return err
		}
	}
	if !format.HasSummary || !isStdout(f.output) {
		a.summarize(outcome)
	}
	a.warnOfUndeclared(f.Vars, outcome.Result.Model)
	threshold, fails := config.LevelNamed(f.failOn.or(outcome.Result.FailOn))
	if fails && slices.ContainsFunc(outcome.Result.Findings, func(found finding.Finding) bool { return found.Level >= threshold }) {
		a.exit = exitFindings
	}
	return nil
}

// warnOfUndeclared names each --var that sets nothing. It is no error, since the root that declares it may not parse.
func (a *app) warnOfUndeclared(given []string, model *handoff.Model) {
	var declared []string
	for _, root := range model.AllRoots() {
		for _, variable := range root.Variables {
			declared = append(declared, variable.Name)
		}
	}
	for _, setting := range given {
		if name, _, _ := strings.Cut(setting, "="); !slices.Contains(declared, name) {
			hint := "."
			if meant, found := suggest.Nearest(name, declared); found {
				hint = fmt.Sprintf("; did you mean %q?", meant)
			}
			a.say("--var %s sets nothing, since no root module declares that variable%s\n", name, hint)
		}
	}
}

func (a *app) render(destination string, outcome report.Report, render func(report.Report) ([]byte, error)) error {
	outcome.Color = a.colorsAt(destination)
	data, err := render(outcome)
	if err != nil {
		return err
	}
	return a.write(destination, data)
}

// summarize writes the summary to standard error, for when standard output does not show it.
func (a *app) summarize(outcome report.Report) {
	outcome.Color = a.colors(a.stderr)
	a.say("%s", report.Summary(outcome))
}

func (a *app) writeBaseline(destination string, outcome report.Report) error {
	if len(outcome.Result.Bugs) > 0 {
		return fmt.Errorf("the check is incomplete, so %s was not written", destination)
	}
	if err := a.write(destination, finding.NewBaseline(outcome.Result.Unmerged).Encode()); err != nil {
		return err
	}
	a.summarize(outcome)
	a.say("Wrote the baseline to %s.\n", report.Plain(destination))
	return nil
}
