package reckon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// GenerateMachineDeployments returns the machine deployments that a Worker wants, and the images of its pools.
//
// If the objects do not allow an answer, as with an image that the CloudProfile lacks, the error is a [*FailureError].
// So with a nil error the list is complete, and a deployment that is not in it may be deleted.
func GenerateMachineDeployments(ctx context.Context, request MachineDeploymentsRequest) ([]WantedDeployment, []PoolImage, error) {
	result, err := Invoke[MachineDeployments](ctx, OpWorkerMachineDeployments, request)
	if err == nil {
		err = result.Failure.Err()
	}
	return result.MachineDeployments, result.MachineImages, err
}

// DecodedCluster returns the Cluster resource for the struct that Gardener's extension library hands to an actuator,
// with its fields ObjectMeta, CloudProfile, Seed and Shoot.
func DecodedCluster(cluster any) Object { return decodedCluster{cluster} }

type decodedCluster struct{ cluster any }

func (d decodedCluster) MarshalJSON() ([]byte, error) {
	fields, err := membersOf(d.cluster, "decoded Cluster")
	if err != nil {
		return nil, err
	}
	if fields["ObjectMeta"] == nil || fields["Shoot"] == nil {
		return nil, errors.New("the decoded Cluster lacks the field ObjectMeta or Shoot; a Cluster resource needs no DecodedCluster")
	}
	spec := map[string]Object{}
	for member, kind := range map[string]string{"cloudProfile": "CloudProfile", "seed": "Seed", "shoot": "Shoot"} {
		if part := fields[kind]; part != nil && !isNull(part) {
			spec[member] = WithKind("core.gardener.cloud/v1beta1", kind, part)
		}
	}
	return json.Marshal(map[string]any{
		"apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Cluster", "metadata": fields["ObjectMeta"], "spec": spec,
	})
}

// DistributeOverZones returns one zone's part of size. Zones count from 0, and the first get what does not divide
// evenly. [WorkerDistribute] answers for all zones at once.
func DistributeOverZones(ctx context.Context, zoneIndex, size, zoneCount int32) (int32, error) {
	part, err := DistributePositiveIntOrPercent(ctx, zoneIndex, FromInt32(size), zoneCount, 0)
	return part.count, err
}

// DistributePercentOverZones returns a percentage such as "25%", weighted by one zone's share of total.
func DistributePercentOverZones(ctx context.Context, zoneIndex int32, percent string, zoneCount, total int32) (string, error) {
	part, err := DistributePositiveIntOrPercent(ctx, zoneIndex, FromPercent(percent), zoneCount, total)
	return part.percent, err
}

// DistributePositiveIntOrPercent is [DistributeOverZones] for a count, and [DistributePercentOverZones] for a percentage.
func DistributePositiveIntOrPercent(ctx context.Context, zoneIndex int32, value IntOrPercent, zoneCount, total int32) (IntOrPercent, error) {
	all, err := WorkerDistribute(ctx, DistributeRequest{Value: value, ZoneCount: zoneCount, Total: total})
	if err != nil {
		return IntOrPercent{}, err
	}
	if zoneIndex < 0 || int(zoneIndex) >= len(all.Zones) {
		message := fmt.Sprintf("zoneIndex: must be from 0 to %d, got %d", len(all.Zones)-1, zoneIndex)
		return IntOrPercent{}, &Error{Op: OpWorkerDistribute, Code: InvalidRequest, Message: message, Path: "zoneIndex"}
	}
	return all.Zones[zoneIndex], nil
}

// DiskSize reads a volume's size as Gardener's providers do: the leading digits count and the unit does not.
func DiskSize(ctx context.Context, size string) (int64, error) {
	result, err := WorkerDiskSize(ctx, DiskSizeRequest{Size: size})
	return result.Value, err
}

// WorkerPoolHash returns the hash of a Worker's pool in a Cluster. When it changes, the pool's machines are replaced.
//
// The scheme must be the one that the cluster's machines were made with. It has no default, since a wrong one would
// replace them all.
func WorkerPoolHash(ctx context.Context, scheme HashScheme, pool, cluster Object, additionalData ...string) (string, error) {
	if scheme == "" {
		return "", &Error{Op: OpWorkerPoolHash, Code: InvalidRequest, Message: "scheme: is required", Path: "scheme"}
	}
	request := PoolHashRequest{Scheme: scheme, Pool: pool, Cluster: cluster, AdditionalData: additionalData}
	result, err := ComputeWorkerPoolHash(ctx, request)
	return result.Hash, err
}

// HasDeployment reports whether one of the wanted deployments has this name.
func HasDeployment(ctx context.Context, wanted []WantedDeployment, name string) (bool, error) {
	found, err := WorkerLookup(ctx, LookupRequest{MachineDeployments: wanted, Name: name})
	return found.HasDeployment, err
}

// HasClass reports whether one of the wanted deployments uses the MachineClass of this name.
func HasClass(ctx context.Context, wanted []WantedDeployment, className string) (bool, error) {
	found, err := WorkerLookup(ctx, LookupRequest{MachineDeployments: wanted, Name: className})
	return found.HasClass, err
}

// HasSecret reports whether one of the wanted deployments uses the Secret of this name.
func HasSecret(ctx context.Context, wanted []WantedDeployment, secretName string) (bool, error) {
	found, err := WorkerLookup(ctx, LookupRequest{MachineDeployments: wanted, Name: secretName})
	return found.HasSecret, err
}
