package scenarios_test

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/wirefreeze/wirefreeze"
	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/cli"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

// commitAll makes a repository in which HEAD~1 has the working folder as it is.
func commitAll(t *testing.T) {
	t.Helper()
	const settings = "-c user.name=Test -c user.email=test@example.com -c maintenance.auto=false"
	commit := strings.Fields(settings + " commit --quiet --no-gpg-sign --no-verify --allow-empty --message step")
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "."}, commit, commit} {
		if out, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
}

func answerOf(r *api.Report) answer {
	a := answer{outcome: outcome(convert.OutcomeName(r.GetOutcome())), notes: r.GetNotes()}
	for _, f := range r.GetFindings() {
		a.findings = append(a.findings, convert.VerdictName(f.GetVerdict())+" "+f.GetRule())
		a.ids = append(a.ids, f.GetId())
	}
	return a
}

// command runs a command line, and returns its answer by its exit code.
func command(t *testing.T, args ...string) answer {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), append(args, "--no-cache", "--format", "json"), &stdout, &stderr)
	byCode := []outcome{0: passed, 1: failed, 2: refused, 3: unfrozen}[code]
	if byCode == refused {
		t.Log(stderr.String())
		return answer{outcome: refused}
	}
	var r api.Report
	if err := protojson.Unmarshal(stdout.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	a := answerOf(&r)
	if a.outcome != byCode {
		t.Errorf("the report says %s, and the exit code is %d", a.outcome, code)
	}
	return a
}

func commandChecks(t *testing.T, flags ...string) answer {
	t.Helper()
	return command(t, append([]string{"check"}, flags...)...)
}

func commandFreezes(t *testing.T) bool {
	t.Helper()
	return command(t, "freeze").outcome == passed
}

func packageChecks(t *testing.T, base string) answer {
	t.Helper()
	r, err := wirefreeze.Check(t.Context(), ".")
	if base != "" {
		r, err = wirefreeze.CheckWithBase(t.Context(), ".", base)
	}
	if err != nil {
		t.Log(err)
		return answer{outcome: refused}
	}
	a := answer{outcome: unfrozen, notes: r.Notes}
	if r.Passed {
		a.outcome = passed
	}
	for _, f := range r.Findings {
		a.findings = append(a.findings, f.Verdict.String()+" "+f.Rule)
		a.ids = append(a.ids, f.ID)
		if f.Fails && f.Verdict != wirefreeze.Safe {
			a.outcome = failed
		}
	}
	return a
}

// service sends a workspace's sources to a running service.
type service struct {
	*servicekit.Service
	*workspace
}

const contract = "shop"

// setPolicy reports whether the service takes the policy of wirefreeze.yaml.
func (s service) setPolicy() bool {
	s.t.Helper()
	settings, err := config.Read(source.Disk(""), ".")
	if err != nil {
		s.t.Fatal(err)
	}
	// The one intended difference: on a service, safe changes pass by default.
	settings.Policy.Terms = settings.Policy.Or(gate.Terms{FailOn: gate.FailOnAny})
	request := &api.SetPolicyRequest{Contract: contract, Policy: convert.Policy(settings.Policy)}
	_, err = s.Admin.SetPolicy(s.t.Context(), request)
	return s.isAllowed(err)
}

func (s service) checks() answer {
	s.t.Helper()
	return answerOf(s.Check(s.t, contract, s.archive).GetReport())
}

func (s service) freezes() bool {
	s.t.Helper()
	_, err := s.Admin.Freeze(s.t.Context(), &api.FreezeRequest{Contract: contract, Files: servicekit.Files(s.archive)})
	return s.isAllowed(err)
}

// isAllowed tells a refusal from success. Any other error fails the test.
func (s service) isAllowed(err error) bool {
	s.t.Helper()
	if err != nil && connect.CodeOf(err) != connect.CodeFailedPrecondition {
		s.t.Fatal(err)
	}
	return err == nil
}

func (s service) frozenText() string {
	s.t.Helper()
	reply, err := s.Admin.GetRevision(s.t.Context(), &api.GetRevisionRequest{Contract: contract})
	if err != nil {
		s.t.Fatal(err)
	}
	return reply.GetFrozenText()
}
