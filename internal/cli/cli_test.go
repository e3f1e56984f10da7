package cli

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"seamlint/internal/result/finding"
	"seamlint/internal/rule"
	"seamlint/internal/source"
)

// wordRule reports each place where a word stands in a YAML file.
func wordRule(id string, level finding.Level, word string, complete func(*rule.Pass, *finding.Finding)) rule.Rule {
	check := func(p *rule.Pass) {
		for _, name := range p.Model.Repo.Files() {
			file, err := p.Model.Repo.Read(name)
			if err != nil || !strings.HasSuffix(name, ".yml") {
				continue
			}
			for number := 1; number <= file.LineCount(); number++ {
				line := file.Line(number)
				if i := strings.Index(line.Text(), word); i >= 0 {
					at := file.Span(line.Start+i, line.Start+i+len(word))
					found := finding.Finding{Message: "it is " + id, Primary: finding.Location{At: at}}
					complete(p, &found)
					p.Report(found)
				}
			}
		}
	}
	return rule.Rule{ID: id, Level: level, Summary: "Says " + word, Category: "Words", Doc: "Mind your words.", Check: check}
}

func replacing(text string, safe bool) func(*rule.Pass, *finding.Finding) {
	return func(_ *rule.Pass, found *finding.Finding) {
		found.Fix = &finding.Fix{Title: "say " + text, Safe: safe, Edits: []finding.Edit{{At: found.Primary.At, Text: text}}}
	}
}

func relatedTo(name string) func(*rule.Pass, *finding.Finding) {
	return func(p *rule.Pass, found *finding.Finding) {
		if file, err := p.Model.Repo.Read(name); err == nil {
			found.Related = []finding.Location{{At: source.Span{File: file}, Label: "the other side"}}
		}
	}
}

var testRules = rule.Set{Rules: []rule.Rule{
	wordRule("explosive", finding.Error, "BOOM", func(_ *rule.Pass, found *finding.Finding) {
		if found.Primary.At.Line() > 1 {
			panic("boom")
		}
	}),
	wordRule("broken", finding.Error, "BROKEN", replacing("mended", true)),
	wordRule("risky", finding.Warning, "RISKY", replacing("BROKEN", false)),
	wordRule("remarkable", finding.Note, "REMARK", relatedTo("other/side.txt")),
	{ID: finding.InvalidIgnore, Level: finding.Warning, Summary: "An ignore comment is faulty", Category: "The check"},
}}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"seamlint": func() { os.Exit(Main(testRules)) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
	})
}

// exits is the script command "exits CODE PROGRAM ARG...", which tells exit code 1 from 2.
func exits(script *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := script.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = failure.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(code) != args[0] {
		script.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func TestTheManualListsEveryFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/usage.md")
	if err != nil {
		t.Fatal(err)
	}
	(&app{rules: testRules}).rootCommand().LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(string(page), "| `--"+flag.Name) {
			t.Errorf("docs/usage.md has no row for --%s", flag.Name)
		}
	})
}

func TestVersion(t *testing.T) {
	built := func(module, modified string) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Version: module}, Settings: []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: modified},
		}}
	}
	for _, pair := range [][2]string{
		{versionOf("v2.0.0", built("v1.2.3", "false")), "2.0.0"},
		{versionOf("", built("v1.2.3-rc.1", "false")), "1.2.3-rc.1"},
		{versionOf("", built("v0.0.0-20260101000000-0123456789ab", "false")), baseVersion + "+0123456789ab"},
		{versionOf("", built("(devel)", "true")), baseVersion + "+0123456789ab.dirty"},
		{versionOf("", &debug.BuildInfo{}), baseVersion},
		{versionOf("", nil), baseVersion},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %s, want %s", pair[0], pair[1])
		}
	}
}

func TestProgressShowsOnlyAfterASecond(t *testing.T) {
	for lasting, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1100 * time.Millisecond: clearLine + "seamlint: reading (1 s)" + clearLine,
	} {
		synctest.Test(t, func(t *testing.T) {
			var terminal bytes.Buffer
			meter := startProgress(&terminal)
			meter.show("reading")
			time.Sleep(lasting)
			meter.stop()
			if terminal.String() != want {
				t.Errorf("after %v: got %q, want %q", lasting, terminal.String(), want)
			}
		})
	}
}
