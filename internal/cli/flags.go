package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// flags holds the flags that several commands share.
type flags struct {
	include, exclude []string
	external         shape.Patterns
	packages         shape.Patterns
	terms            gate.Terms
	frozen           string
	headers          []string
	base             string
	noCache          bool
	output
	remote remote
}

// parsedFlag is a flag whose value is checked as it is read.
type parsedFlag struct {
	placeholder string
	set         func(string) error
}

func (f parsedFlag) Set(text string) error { return f.set(text) }
func (f parsedFlag) Type() string          { return f.placeholder }
func (f parsedFlag) String() string        { return "" }

func patternFlag(into *shape.Patterns) parsedFlag {
	return parsedFlag{"PATTERN", func(list string) error {
		patterns, err := shape.ParsePatterns(list)
		*into = append(*into, patterns...)
		return err
	}}
}

// choiceFlag adds a flag that takes the name of one of some values.
func choiceFlag[T any](cmd *cobra.Command, flag, usage string, into *T, values []T, nameOf func(T) string) {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = nameOf(value)
	}
	cmd.Flags().Var(parsedFlag{strings.ToUpper(flag), func(name string) error {
		if !slices.Contains(names, name) {
			return fmt.Errorf("choose from %s", strings.Join(names, ", "))
		}
		*into = values[slices.Index(names, name)]
		return nil
	}}, flag, usage+": "+strings.Join(names, ", "))
	complete(cmd, flag, names...)
}

// complete offers values for a flag. Registration fails only for a flag that
// does not exist, which the completion test would show.
func complete(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// forSources is forInputs with a choice of packages.
func (f *flags) forSources(cmd *cobra.Command) {
	f.forInputs(cmd)
	cmd.Flags().Var(patternFlag(&f.packages), "package", "consider only matching packages and what they reach, as in 'shop.*' (repeatable)")
}

func (f *flags) forInputs(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVarP(&f.include, "include", "I", nil, "look for imports in `DIR` too (repeatable)")
	set.StringArrayVar(&f.exclude, "exclude", nil, "leave out files and folders that match `GLOB`; they can still be imported (repeatable)")
	set.Var(patternFlag(&f.external), "external", "freeze matching types from absent imports by name alone, as in 'xds.*' (repeatable)")
	set.StringArrayVarP(&f.headers, "header", "H", nil, "send `'NAME: VALUE'` to a server that is an input (repeatable)")
	set.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache of parsed files")
	_ = cmd.MarkFlagDirname("include")
}

func (f *flags) forEncodings(cmd *cobra.Command) {
	cmd.Flags().Var(parsedFlag{"LIST", func(list string) (err error) {
		for _, earlier := range f.terms.Encodings {
			list += "," + earlier.String()
		}
		f.terms.Encodings, err = compat.ParseEncodings(list)
		return err
	}}, "encoding", "encodings that peers use, from binary, json and strict-json (default binary,json)")
	complete(cmd, "encoding", "binary", "json", "strict-json", "binary,json", "binary,strict-json")
}

func (f *flags) forGate(cmd *cobra.Command, byDefault gate.Threshold) {
	setLevel := func(level string) (err error) {
		f.terms.FailOn, err = gate.ParseThreshold(level)
		return err
	}
	usage := fmt.Sprintf("the mildest change that fails: any, risky, breaking or never (default %s)", byDefault)
	cmd.Flags().Var(parsedFlag{"LEVEL", setLevel}, "fail-on", usage)
	var levels []string
	for _, level := range gate.Thresholds() {
		levels = append(levels, level.String())
	}
	complete(cmd, "fail-on", levels...)
}

func (f *flags) forFrozen(cmd *cobra.Command) {
	cmd.Flags().Var(parsedFlag{"DIR", func(dir string) error {
		f.frozen = dir
		if dir == "" {
			return errors.New("the path is empty")
		}
		return nil
	}}, "frozen", "keep the frozen contract in DIR (default frozen)")
	_ = cmd.MarkFlagDirname("frozen")
}

func (f *flags) forBase(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(parsedFlag{"REF", func(ref string) error {
		f.base = ref
		if ref == "" {
			return errors.New("name a branch or a commit") // An unset CI variable must not switch the check off.
		}
		return nil
	}}, "base", usage)
}
