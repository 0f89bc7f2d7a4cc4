"""The Pulumi components. They take plain values from the plan and never read Pulumi's config."""
