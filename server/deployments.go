package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/service/fleet"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// candidateRequest is an application with the schema that it runs.
type candidateRequest interface {
	input
	GetContract() string
	GetApplication() *api.Application
	GetUses() []string
}

func checkApplication(a *api.Application) error {
	if err := cmp.Or(checkLabel("environment", a.GetEnvironment()), checkLabel("application", a.GetName())); err != nil || a.GetVersion() == "" {
		return err
	}
	return checkLabel("version", a.GetVersion())
}

func (s *service) withCandidate(ctx context.Context, role api.Role, request candidateRequest, use func(*api.Contract, fleet.App) error) error {
	if err := authorize(ctx, role, request.GetContract()); err != nil {
		return err
	}
	application := request.GetApplication()
	if err := checkApplication(application); err != nil {
		return err
	}
	if !slices.Contains(convert.ApplicationRoles(), application.GetRole()) {
		return invalid("role: choose from %v", convert.ApplicationRoles())
	}
	contract, err := s.contract(ctx, request.GetContract())
	if err != nil {
		return err
	}
	return s.withInput(ctx, request, func(c *shape.Contract) error {
		uses, err := fleet.ResolveUses(c, application.GetRole(), request.GetUses())
		if err != nil {
			return invalid("%v", err)
		}
		return use(contract, fleet.App{Shape: c, Deployment: &api.Deployment{Contract: contract.GetName(), Application: application, Uses: uses}})
	})
}

func (s *service) RecordDeployment(ctx context.Context, request *api.RecordDeploymentRequest) (*api.RecordDeploymentResponse, error) {
	response := &api.RecordDeploymentResponse{}
	return response, s.withCandidate(ctx, api.Role_ROLE_DEPLOY, request, func(_ *api.Contract, app fleet.App) error {
		d, texts := app.Deployment, lockfile.Format(app.Shape.WithoutReservations())
		response.Deployment, d.Author = d, callerOf(ctx).token.GetName()
		return s.withRecords(ctx, d.GetContract(), d.GetApplication(), func(tx store.Tx, earlier []*api.Deployment) (err error) {
			if d.Digest, err = tx.PutTexts(ctx, texts); err != nil {
				return err
			}
			earlier = slices.DeleteFunc(earlier, func(live *api.Deployment) bool { return !fleet.Replaces(d, live, request.GetKeep()) })
			if response.Replaced, err = endRecords(ctx, tx, earlier); err != nil {
				return err
			}
			if err := tx.AddDeployment(ctx, d); err != nil {
				return err
			}
			detail := fmt.Sprintf("recorded %s with the shape %.8s", report.ApplicationText(d.GetApplication()), d.GetDigest())
			if len(earlier) > 0 {
				detail += ", in place of " + report.ApplicationsText(response.GetReplaced(), len(earlier))
			}
			return audit(ctx, tx, api.Action_ACTION_RECORD_DEPLOYMENT, d.GetContract(), "%s", detail)
		})
	})
}

// withRecords runs change on an application's records with the contract locked,
// so that of two racing deployments one replaces the other.
func (s *service) withRecords(ctx context.Context, contract string, a *api.Application, change func(store.Tx, []*api.Deployment) error) error {
	return s.store.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.LockContract(ctx, contract); err != nil {
			return noContract(err, contract)
		}
		records, err := tx.LiveDeployments(ctx, contract, a.GetEnvironment(), a.GetName())
		if err != nil {
			return err
		}
		return change(tx, records)
	})
}

func endRecords(ctx context.Context, tx store.Tx, records []*api.Deployment) (ended []*api.Application, err error) {
	for _, d := range records {
		if err := tx.DeleteDeployment(ctx, d.GetId()); err != nil {
			return nil, err
		}
		ended = append(ended, d.GetApplication())
	}
	return ended, nil
}

func (s *service) EndDeployment(ctx context.Context, request *api.EndDeploymentRequest) (*api.EndDeploymentResponse, error) {
	contract, wanted := request.GetContract(), request.GetApplication()
	if err := cmp.Or(authorize(ctx, api.Role_ROLE_DEPLOY, contract), checkApplication(wanted)); err != nil {
		return nil, err
	}
	response := &api.EndDeploymentResponse{}
	return response, s.withRecords(ctx, contract, wanted, func(tx store.Tx, records []*api.Deployment) (err error) {
		records = slices.DeleteFunc(records, func(d *api.Deployment) bool {
			a := d.GetApplication()
			return a.GetRole() != cmp.Or(wanted.GetRole(), a.GetRole()) || a.GetVersion() != cmp.Or(wanted.GetVersion(), a.GetVersion())
		})
		switch {
		case len(records) == 0:
			return connect.Errorf(connect.CodeNotFound, "%s has no such live record of %s in %s", contract, wanted.GetName(), wanted.GetEnvironment())
		case len(records) > 1 && !request.GetAll():
			return connect.Errorf(connect.CodeFailedPrecondition, "several records fit: %s; name a version or a role, or end them with --all", report.AffectedText(report.Affected(records)))
		}
		if response.Ended, err = endRecords(ctx, tx, records); err != nil {
			return err
		}
		return audit(ctx, tx, api.Action_ACTION_END_DEPLOYMENT, contract, "ended %s", report.ApplicationsText(response.GetEnded(), len(records)))
	})
}

func (s *service) ListDeployments(ctx context.Context, request *api.ListDeploymentsRequest) (*api.ListDeploymentsResponse, error) {
	if _, err := s.readable(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	deployments, next, err := s.store.Deployments(ctx, request.GetContract(), request.GetEnvironment(), pageOf(request))
	return &api.ListDeploymentsResponse{Deployments: deployments, NextPageToken: next}, err
}

// liveApps returns the applications in an environment, or in all if it is empty.
func (s *service) liveApps(ctx context.Context, contract, environment string) ([]fleet.App, error) {
	records, err := s.store.LiveDeployments(ctx, contract, environment, "")
	// The cache may drop a shape meanwhile, and each must have one address.
	apps, shapes := make([]fleet.App, len(records)), map[string]*shape.Contract{}
	for i := 0; i < len(records) && err == nil; i++ {
		digest := records[i].GetDigest()
		if shapes[digest] == nil {
			shapes[digest], err = s.shapeOf(ctx, digest)
		}
		apps[i] = fleet.App{Deployment: records[i], Shape: shapes[digest]}
	}
	return apps, err
}

func newFleetJudge(policy gate.Policy, heads []lineHead) *fleet.Judge {
	var shapes []*shape.Contract
	for _, head := range heads {
		shapes = append(shapes, head.shape)
	}
	return fleet.NewJudge(policy, shapes...)
}

// liveWithJudge is liveApps with a judge for them.
func (s *service) liveWithJudge(ctx context.Context, contract *api.Contract, environment string) ([]fleet.App, *fleet.Judge, error) {
	policy, err := convert.ReadPolicy(contract.GetPolicy())
	if err != nil {
		return nil, nil, err
	}
	live, err := s.liveApps(ctx, contract.GetName(), environment)
	if err != nil || len(live) == 0 {
		return nil, fleet.NewJudge(policy), err
	}
	heads, err := s.heads(ctx, contract.GetName())
	if err != nil {
		return nil, nil, err
	}
	return live, newFleetJudge(policy, heads), nil
}

func (s *service) CanDeploy(ctx context.Context, request *api.CanDeployRequest) (*api.CanDeployResponse, error) {
	response := &api.CanDeployResponse{}
	return response, s.withCandidate(ctx, api.Role_ROLE_CHECK, request, func(contract *api.Contract, candidate fleet.App) error {
		environment := candidate.GetApplication().GetEnvironment()
		known, err := s.store.Environments(ctx, contract.GetName())
		if err != nil {
			return err
		} else if !slices.Contains(known, environment) {
			return connect.Errorf(connect.CodeNotFound, "%s has no environment %s, only: %.500s; recording a first deployment creates it",
				contract.GetName(), environment, cmp.Or(strings.Join(known, ", "), "none"))
		}
		live, judge, err := s.liveWithJudge(ctx, contract, environment)
		if err != nil {
			return err
		}
		harm, err := judge.CanDeploy(ctx, candidate, live, request.GetKeep())
		if err != nil {
			return err
		}
		if err := checkFindings(len(harm.Rulings)); err != nil {
			return err
		}
		response.Report, err = report.Build(ctx, harm.Rulings, report.MaxWitnessed)
		if err != nil {
			return err
		}
		for i, f := range response.GetReport().GetFindings() {
			f.Affected = report.Affected(harm.Peers[harm.Rulings[i].Digest])
		}
		for _, app := range live {
			if app.Role() == fleet.Opposite(candidate.Role()) {
				response.Peers++
			}
		}
		response.Passed = response.GetReport().GetOutcome() == api.Outcome_OUTCOME_PASSED
		response.Summary = deploySummary(candidate, harm.Met, response)
		return checkReport(response.GetReport())
	})
}

func deploySummary(candidate fleet.App, met int, r *api.CanDeployResponse) string {
	answer, findings := "Yes: %s can deploy", len(r.GetReport().GetFindings())
	if !r.GetPassed() {
		answer = "No: %s cannot deploy"
	}
	peers := report.Plural(int(r.GetPeers()), "live "+convert.ApplicationRoleName(fleet.Opposite(candidate.Role())))
	if met == 0 && findings == 0 && r.GetPeers() > 0 {
		peers += ", none of which uses anything that it does"
	}
	return fmt.Sprintf(answer, report.ApplicationText(candidate.GetApplication())) + fmt.Sprintf("; %s against %s.", report.Plural(findings, "finding"), peers)
}
