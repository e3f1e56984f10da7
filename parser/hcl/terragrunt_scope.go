package hcl

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/hcl/internal/syntax"
)

// maxUnitFiles bounds the files that one unit reads, since each may read others.
const maxUnitFiles = 4 * source.MaxDepth

type configKey struct {
	name string
	dir  string // what get_terragrunt_dir gives: that of the includer, for an included file
}

// unitConfig is one Terragrunt file. It is the eval.Scope and the eval.Library of its expressions.
type unitConfig struct {
	configKey
	reader      *unitReader
	top         *syntax.Block
	locals      map[string]*unitLocal
	includes    map[*syntax.Block]*unitConfig
	ownInputs   lazy
	wholeConfig lazy
}

type unitLocal struct {
	lazy
	expr syntax.Expr
}

// config returns a file, or nil when it cannot be read.
func (r *unitReader) config(name, dir string) *unitConfig {
	key := configKey{name, dir}
	if held, ok := r.configs[key]; ok || len(r.configs) >= maxUnitFiles {
		return held
	}
	r.configs[key] = nil
	file := r.loader.parse(name, false)
	if file.err != nil {
		r.loader.report(file.err, "the Terragrunt inputs in this file")
		return nil
	}
	c := &unitConfig{configKey: key, reader: r, top: file.top, locals: map[string]*unitLocal{}, includes: map[*syntax.Block]*unitConfig{}}
	for _, block := range file.top.All("locals") {
		for _, local := range block.Attributes {
			c.locals[local.Name] = &unitLocal{expr: local.Expr}
		}
	}
	r.configs[key] = c
	return c
}

func (c *unitConfig) evaluate(expr syntax.Expr) value.Value {
	return c.reader.evaluator.Evaluate(expr, c)
}

// existing returns the repository's name for a file that this one names, or "".
func (c *unitConfig) existing(name value.Value) string {
	if found, inside := value.RepoPath(c.dir).Resolve(name).InRepo(); inside && c.reader.loader.repo.IsFile(found) {
		return found
	}
	return ""
}

// included returns the file that an include block names, or nil.
func (c *unitConfig) included(block *syntax.Block) *unitConfig {
	if held, ok := c.includes[block]; ok {
		return held
	}
	c.includes[block] = nil
	if name := c.existing(c.evaluate(block.Attr("path"))); name != "" {
		c.includes[block] = c.reader.config(name, c.dir)
	} else {
		c.reader.evaluator.Note(source.Gap{At: block.Header, What: "an included file", Reason: "it is not in the repository"})
	}
	return c.includes[block]
}

func mergeStrategy(include *syntax.Block) string {
	strategy, _ := include.Attr("merge_strategy").Text()
	return strategy
}

// parents returns the files that are merged under this one, with nil for each that cannot be read.
func (c *unitConfig) parents() []*unitConfig {
	if c == nil {
		return nil
	}
	var parents []*unitConfig
	for _, block := range c.top.All("include") {
		if mergeStrategy(block) != "no_merge" {
			parents = append(parents, c.included(block))
		}
	}
	return parents
}

func (c *unitConfig) mergesDeeply() bool {
	return slices.ContainsFunc(c.top.All("include"), func(block *syntax.Block) bool { return mergeStrategy(block) == "deep" })
}

func (c *unitConfig) inputs() value.Value {
	return c.ownInputs.get(c.reader.loader.repo, func() value.Value { return c.evaluate(c.top.Attr("inputs")) }).OrOpaque("inputs", c.top.At)
}

func (c *unitConfig) local(name string) value.Value {
	local := c.locals[name]
	if local == nil {
		return value.Value{}
	}
	return local.get(c.reader.loader.repo, func() value.Value { return c.evaluate(local.expr) })
}

// asValue returns the file as read_terragrunt_config and an exposed include give it.
func (c *unitConfig) asValue() value.Value {
	return c.wholeConfig.get(c.reader.loader.repo, func() value.Value {
		var locals []value.Entry
		for _, block := range c.top.All("locals") {
			for _, local := range block.Attributes {
				locals = append(locals, value.Entry{
					Key: local.Name, At: local.NameAt, Value: c.local(local.Name).OrOpaque("local."+local.Name, local.NameAt),
				})
			}
		}
		inputs := c.inputs()
		if len(c.top.All("include")) > 0 {
			inputs = inputs.Opened()
		}
		return value.NewMap([]value.Entry{
			{Key: "locals", Value: value.NewMap(locals, c.top.At)}, {Key: "inputs", Value: inputs},
		}, c.top.At).Opened()
	})
}

// Resolve implements eval.Scope. The outputs of a dependency, like any other name, are unknown.
func (c *unitConfig) Resolve(reference hcl.Traversal, _ source.Span) (value.Value, int) {
	switch name := stepName(reference, 1); reference.RootName() {
	case "local":
		return c.local(name), 2
	case "include":
		for _, block := range c.top.All("include") {
			if len(block.Labels) > 0 && block.Label(0) != name {
				continue
			}
			if parent := c.included(block); parent != nil {
				return parent.asValue(), min(1+len(block.Labels), len(reference))
			}
		}
	}
	return value.Value{}, 0
}

// Call implements eval.Library.
func (c *unitConfig) Call(name string, args []value.Value, at source.Span) value.Value {
	arg := value.NewList(args, at).Index
	place := func(dir string) value.Value { return value.RepoPath(dir).Value().At(at) }
	switch name {
	case "get_terragrunt_dir":
		return place(c.dir)
	case "get_original_terragrunt_dir":
		return place(c.reader.dir)
	case "get_repo_root":
		return place(".")
	case "get_path_from_repo_root":
		return value.NewText(c.dir, at)
	case "get_path_to_repo_root":
		return relativePath(c.dir, ".", at)
	case "get_parent_terragrunt_dir", "path_relative_to_include", "path_relative_from_include":
		return c.callOnParent(name, arg(0).KnownText(), at)
	case "find_in_parent_folders":
		return c.findAbove(arg(0).Or(value.Literal(terragruntFile)), at).Or(arg(1))
	case "get_env":
		return c.environment(arg(0), arg(1), at)
	case "read_terragrunt_config":
		if found := c.existing(arg(0)); found != "" {
			if other := c.reader.config(found, path.Dir(found)); other != nil {
				return other.asValue()
			}
		}
	}
	return value.Value{}
}

// callOnParent answers the functions that relate a unit to the file that it includes.
func (c *unitConfig) callOnParent(function, label string, at source.Span) value.Value {
	parent := c
	for _, block := range c.top.All("include") {
		if label == "" || block.Label(0) == label {
			parent = c.included(block)
			break
		}
	}
	switch {
	case parent == nil:
		return value.Value{}
	case function == "path_relative_to_include":
		return relativePath(path.Dir(parent.name), c.dir, at)
	case function == "path_relative_from_include":
		return relativePath(c.dir, path.Dir(parent.name), at)
	}
	return value.RepoPath(path.Dir(parent.name)).Value().At(at)
}

func relativePath(from, to string, at source.Span) value.Value {
	relative, err := filepath.Rel(filepath.FromSlash(from), filepath.FromSlash(to))
	if err != nil {
		return value.Value{}
	}
	return value.NewText(filepath.ToSlash(relative), at)
}

func (c *unitConfig) findAbove(name value.Value, at source.Span) value.Value {
	for dir := c.dir; dir != "." && name.IsKnown(); {
		dir = path.Dir(dir)
		if found := path.Join(dir, name.KnownText()); !strings.HasPrefix(found, "..") && c.reader.loader.repo.Stat(found).Kind != source.Missing {
			return value.RepoPath(found).Value().At(at)
		}
	}
	return value.Value{}
}

// environment is get_env. Its fallback counts as a default does for a variable.
func (c *unitConfig) environment(name, fallback value.Value, at source.Span) value.Value {
	if !name.IsKnown() {
		return value.Value{}
	}
	variable := "$" + name.KnownText()
	fallback = fallback.Via(value.Origin{Kind: value.FromDefault, Name: variable, At: fallback.Span()})
	return c.reader.env.Get(name.KnownText()).Or(fallback).OrOpaque(variable, at)
}
