package cli_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

// process is a run of "wirefreeze serve" on a free port.
type process struct {
	cmd *exec.Cmd
	// banner is what it printed before it served.
	url, banner string
	log         *servicekit.Log
}

func startService(db servicekit.Database, adminToken string, flags ...string) (*process, error) {
	if db.URL == "" {
		flags = append(flags, "--data", db.DataDir)
	}
	p := &process{cmd: exec.Command("wirefreeze", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...), log: &servicekit.Log{}}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), "WIREFREEZE_DATABASE_URL="+db.URL, "WIREFREEZE_ADMIN_TOKEN="+adminToken), p.log
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); p.banner += lines.Text() + "\n" {
		if url, ok := strings.CutPrefix(lines.Text(), "Serving on "); ok {
			p.url = url
			return p, nil
		}
	}
	p.kill()
	return nil, fmt.Errorf("the service did not start:\n%s", p.log)
}

// kill is kill -9. It does nothing to a process that has ended.
func (p *process) kill() { _, _ = p.cmd.Process.Kill(), p.cmd.Wait() }

// serveInScript keeps the data in $DATA, or else where no snapshot looks.
func serveInScript(ts *testscript.TestScript, flags []string) {
	if ts.Getenv("DATA") == "" {
		ts.Setenv("DATA", ts.MkAbs(".tmp/data"))
	}
	p, err := startService(servicekit.Database{DataDir: ts.Getenv("DATA")}, servicekit.AdminToken, flags...)
	ts.Check(err)
	ts.Defer(p.kill)
	ts.Setenv("WIREFREEZE_SERVER", p.url)
	ts.Setenv("WIREFREEZE_TOKEN", servicekit.AdminToken)
}
