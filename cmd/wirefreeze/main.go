// Command wirefreeze freezes and checks the wire contract of .proto files.
package main

import (
	"context"
	"os"

	"github.com/wirefreeze/wirefreeze/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}
