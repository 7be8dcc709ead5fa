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
	url string
	// banner is what it printed before it served.
	banner string
	log    *servicekit.Log
}

// startService returns once the service accepts calls.
func startService(db servicekit.Database, adminToken string, flags ...string) (*process, error) {
	if db.URL == "" {
		flags = append(flags, "--data", db.DataDir)
	}
	args := append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)
	p := &process{cmd: exec.Command("wirefreeze", args...), log: &servicekit.Log{}}
	p.cmd.Env = append(os.Environ(), "WIREFREEZE_DATABASE_URL="+db.URL, "WIREFREEZE_ADMIN_TOKEN="+adminToken)
	p.cmd.Stderr = p.log
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		if url, ok := strings.CutPrefix(lines.Text(), "Serving on "); ok {
			p.url = url
			return p, nil
		}
		p.banner += lines.Text() + "\n"
	}
	p.kill()
	return nil, fmt.Errorf("the service did not start:\n%s", p.log)
}

// kill is kill -9. It does nothing to a process that has ended.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// serveInScript is the script command "serve". It keeps the data in $DATA, or
// else in a folder that snapshots leave out.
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
