package oracle_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// namesAnEdit matches a remedy that names a number, a reservation or a json_name.
var namesAnEdit = regexp.MustCompile(`number -?\d|Take \d|reserved |json_name = `)

func TestFollowingARemedyMendsTheFinding(t *testing.T) {
	mustOccur := []string{"remedies verified"}
	for _, i := range instructions() {
		mustOccur = append(mustOccur, "followed: "+i.pattern)
	}
	changeOf := func(seed uint64) change {
		if seed%4 == 0 {
			return newHistory(seed)
		}
		return newChange(seed)
	}
	runTrials(t, *changes, changeOf, (*trial).checkRemedies, mustOccur)
}

// checkRemedies follows each remedy by itself, as a reader with some encodings is given it.
func (t *trial) checkRemedies() {
	steps := t.replay()
	result := steps[len(steps)-1]
	binary, json := compat.Encodings{compat.Binary}, compat.Encodings{compat.JSON}
	encodings := pick(t.dice, binary, json, slices.Concat(binary, json))
	for _, f := range result.Findings {
		remedy := f.Advice.Remedy(encodings)
		if f.Impact.Worst(encodings) == compat.Safe || !namesAnEdit.MatchString(remedy) {
			continue
		}
		r := &repair{trial: t, author: author{t.dice, t.new.clone()}, findings: result.Findings, encodings: encodings}
		rest := r.follow(f, encodings)
		if namesAnEdit.MatchString(rest) {
			t.Errorf("the test cannot follow %q", rest)
		}
		if r.isBlocked {
			t.seen["remedies that another edit blocks"]++
			continue
		}
		t.seen["remedies verified"]++
		if err := r.verify(result, f, strings.Trim(rest, " .") == ""); err != nil {
			t.Errorf("in %s, %s %s says %q, but %v\n%s", encodings, f.Rule, f.Subject, remedy, err, r.text())
		}
	}
}

// verify requires that the repaired schema compiles, and that a finding is gone from it
// with no worse one in its place. A remedy may have further parts, for further changes
// to the subject. Unless all were followed, a finding about those may remain.
func (r *repair) verify(before *compat.Result, mended *compat.Finding, wasFollowedInFull bool) error {
	if err := r.compileInFull(); err != nil {
		return err
	}
	repaired, err := compile(r.trial, r.schema)
	if err != nil {
		return err
	}
	worstBefore := map[string]compat.Verdict{}
	for _, f := range before.Findings {
		worstBefore[string(f.Subject)] = max(worstBefore[string(f.Subject)], f.Impact.Worst(r.encodings))
	}
	limit := mended.Impact.Worst(r.encodings)
	for _, f := range testkit.Compare(r.trial, before.Old, repaired).Findings {
		verdict := f.Impact.Worst(r.encodings)
		isTheSame := f.Subject == mended.Subject && f.Rule == mended.Rule
		switch {
		case f.ID == mended.ID:
			return errors.New("the finding is still there")
		case verdict < limit || r.trial.lastEdits > 1:
			// Of several edits, mending one may rightly bring another to light.
		case isTheSame && wasFollowedInFull, verdict > worstBefore[string(f.Subject)]:
			return fmt.Errorf("now %s %s, which is %s", f.Subject, f.Title, verdict)
		}
	}
	return nil
}

// compileInFull uses the full compiler, which also refuses a clash of JSON keys.
func (r *repair) compileInFull() error {
	archive := &txtar.Archive{Files: []txtar.File{{Name: fileName, Data: []byte(r.text())}}}
	dir := testkit.Extract(r.trial, archive)
	if _, objections := testkit.Reference(r.trial, dir, []string{fileName}); objections != nil {
		return fmt.Errorf("the compiler objects: %q", objections)
	}
	return nil
}
