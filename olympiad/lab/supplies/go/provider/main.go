// Pulumi's Kubernetes provider, for machines that cannot download its release.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	// The schema and the Terraform mapping serve only `.get()` and `pulumi import`.
	provider.Serve("kubernetes", version.Version, []byte("{}"), []byte("{}"))
}
