package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
)

// remote holds the flags that name a service and a contract on it.
type remote struct {
	server, contract, line string
	timeout                time.Duration
	// from is the revision at which a freeze starts a new line.
	from int64
}

func (r *remote) forServer(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.server, "server", "",
		"the service's `URL` (default $WIREFREEZE_SERVER); the token is read from $WIREFREEZE_TOKEN")
	cmd.Flags().DurationVar(&r.timeout, "timeout", 2*time.Minute, "give up on the service after this `DURATION`")
}

func (r *remote) forContract(cmd *cobra.Command) {
	r.forServer(cmd)
	cmd.Flags().StringVar(&r.contract, "contract", "", "the contract's `NAME` on the service")
}

func (r *remote) forLine(cmd *cobra.Command) {
	r.forContract(cmd)
	cmd.Flags().StringVar(&r.line, "line", "", "the `NAME` of a line of the contract (default main)")
}

// chosen reports whether a command that also works locally is to use a service.
// A flag counts even if its value is empty, so that an unset CI variable cannot
// make the command local. Flags that the service would not obey are an error.
func (r *remote) chosen(cmd *cobra.Command) (bool, error) {
	isGiven := cmd.Flags().Changed
	if !slices.ContainsFunc([]string{"server", "contract", "line", "from"}, isGiven) {
		return false, nil
	}
	for _, name := range []string{"encoding", "fail-on", "package", "frozen", "base", "history", "watch"} {
		if isGiven(name) {
			const reason = "the service keeps the contract and its policy"
			return true, fmt.Errorf("--%s does not go with --server: %s", name, reason)
		}
	}
	if isGiven("accept") || isGiven("reason") {
		return true, errors.New("--accept and --reason do not go with --server: an approver runs wirefreeze approve")
	}
	return true, nil
}

func (r *remote) address() string {
	return cmp.Or(r.server, os.Getenv("WIREFREEZE_SERVER"))
}

// dial returns a client for the service. Nothing is sent until the first call.
func (r *remote) dial() (*client.Client, error) {
	address := r.address()
	token := strings.TrimSpace(os.Getenv("WIREFREEZE_TOKEN"))
	switch {
	case address == "":
		return nil, errors.New("name the service with --server URL, or set WIREFREEZE_SERVER")
	case token == "":
		return nil, errors.New("set WIREFREEZE_TOKEN to a token of the service")
	case r.timeout <= 0:
		return nil, errors.New("--timeout must be a time such as 30s or 5m")
	}
	return client.New(address, token, r.timeout)
}

// dialContract is dial for a command that needs --contract.
func (r *remote) dialContract() (*client.Client, error) {
	if r.contract == "" {
		return nil, errors.New("name the contract with --contract NAME")
	}
	return r.dial()
}

// words returns the flags that name the same line in a suggested command.
func (r *remote) words() []string {
	words := []string{"--server", r.address(), "--contract", r.contract}
	if r.line != "" {
		words = append(words, "--line", r.line)
	}
	return words
}
