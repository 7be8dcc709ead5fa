package server_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

const racers = 50

// race sends all the freezes at once, to the two replicas in turn.
func race(
	t *testing.T, replicas [2]*servicekit.Service, request func(int) *api.FreezeRequest,
) ([]*api.FreezeResponse, []error) {
	replies := make([]*api.FreezeResponse, racers)
	errs := make([]error, racers)
	var calls sync.WaitGroup
	for i := range racers {
		calls.Go(func() { replies[i], errs[i] = replicas[i%2].Admin.Freeze(t.Context(), request(i)) })
	}
	calls.Wait()
	return slices.DeleteFunc(replies, func(r *api.FreezeResponse) bool { return !r.GetChanged() }),
		slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func TestRacingFreezesLeaveOneChain(t *testing.T) {
	servicekit.EachDatabase(t, func(t *testing.T, db servicekit.Database) {
		replicas := [2]*servicekit.Service{servicekit.Start(t, db.Config()), servicekit.Start(t, db.Config())}
		frozen, errs := race(t, replicas, servicekit.Variant)
		if length := servicekit.WantChain(t, replicas[0].Admin, frozen); length != racers || len(frozen) != racers {
			t.Errorf("%d freezes left %d revisions: %v", len(frozen), length, errs)
		}

		// Each lacks the field of the one that wins.
		frozen, errs = race(t, replicas, func(i int) *api.FreezeRequest {
			field := fmt.Sprintf("field Order %[1]d f%[1]d bool", i+1)
			return &api.FreezeRequest{Contract: "rivals", FrozenText: orderText(field)}
		})
		if len(frozen) != 1 || len(errs) != racers-1 {
			t.Errorf("of rival freezes, %d won and %d were refused", len(frozen), len(errs))
		}
		for _, err := range errs {
			wantCode(t, err, connect.CodeFailedPrecondition, "lack of approval")
		}

		frozen, errs = race(t, replicas, func(int) *api.FreezeRequest { return servicekit.Variant(racers) })
		if len(frozen) != 1 || len(errs) != 0 {
			t.Errorf("one freeze, repeated, made %d revisions: %v", len(frozen), errs)
		}
	})
}

// ownPostgres starts a PostgreSQL that a test may stop, with pg_ctl's arguments.
func ownPostgres(t *testing.T) (db servicekit.Database, control func(...string)) {
	if os.Getenv("WIREFREEZE_TEST_POSTGRES") == "" {
		testkit.Missing(t, "WIREFREEZE_TEST_POSTGRES")
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		found = []string{testkit.NeedTool(t, "initdb")}
	}
	//nolint:usetesting // Another user must reach it, and a socket's path must be short.
	dir := succeeds(os.MkdirTemp("", "postgres"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var asOwner []string
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		succeeds(exec.Command("chown", "postgres", dir).Output())(t)
		asOwner = []string{"runuser", "-u", "postgres", "--"}
	}
	run := func(program string, args ...string) {
		line := slices.Concat(asOwner, []string{filepath.Join(filepath.Dir(found[0]), program), "-D", dir}, args)
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", line, err, output)
		}
	}
	socketOnly := "-c listen_addresses= -c unix_socket_directories=" + dir
	control = func(args ...string) {
		run("pg_ctl", append(args, "-w", "-l", filepath.Join(dir, "log"), "-o", socketOnly)...)
	}
	run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
	control("start")
	t.Cleanup(func() { control("stop", "-m", "immediate") })
	return servicekit.Database{URL: "postgres://test@/postgres?host=" + dir}, control
}

func TestADatabaseRestartIsSurvived(t *testing.T) {
	t.Parallel()
	db, control := ownPostgres(t)
	s := servicekit.Start(t, db.Config())
	frozen, _ := race(t, [2]*servicekit.Service{s, s}, servicekit.Variant) // This fills the connection pools.
	status := func(path string) int {
		status, _ := plainHTTP(t, http.MethodGet, s.URL+path, "")
		return status
	}

	control("stop", "-m", "immediate")
	wantCode(t, errorOf(s.Admin.Freeze(t.Context(), servicekit.Variant(racers))), connect.CodeUnavailable, "try again")
	health := status("/healthz")
	readiness := status("/readyz")
	if health != http.StatusOK || readiness != http.StatusServiceUnavailable {
		t.Errorf("without a database, health is %d and readiness %d", health, readiness)
	}
	control("start")

	servicekit.Eventually(t, "readiness", func() bool { return status("/readyz") == http.StatusOK })
	c := succeeds(client.New(s.URL, servicekit.AdminToken, time.Minute))(t)
	frozen = append(frozen, succeeds(client.Call(t.Context(), c, c.Freeze, servicekit.Variant(racers)))(t))
	if length := servicekit.WantChain(t, s.Admin, frozen); length != racers+1 {
		t.Errorf("got %d revisions, want %d", length, racers+1)
	}
}
