import type { Plan, Product } from "./plan";

/** The first of each product is its default. */
export const releases: { product: Product; version: string; label: string }[] = [
  ...["3.7.4", "3.6.17", "3.5.37", "3.4.23"].map((version) => ({
    product: "etcd" as const,
    version,
    label: `etcd ${version}`,
  })),
  ...["1.7.3", "0.5.0"].map((version) => ({ product: "consul" as const, version, label: `Consul ${version} (model)` })),
];

export const siteNames = ["east", "west", "north", "south", "central"];

function preset(label: string, product: Product, relation: Plan["relation"], counts: number[]): Preset {
  const datacenters = counts.map((members, place) => ({ name: siteNames[place] ?? "", members }));
  return { label, shape: { product, relation, datacenters } };
}

interface Preset {
  label: string;
  shape: Pick<Plan, "product" | "relation" | "datacenters">;
}

export const presets: Preset[] = [
  preset("3 members", "etcd", "stretched", [3]),
  preset("5 members", "etcd", "stretched", [5]),
  preset("2+2 stretched", "etcd", "stretched", [2, 2]),
  preset("2+2+1 stretched", "etcd", "stretched", [2, 2, 1]),
  preset("3×9 stretched", "etcd", "stretched", [9, 9, 9]),
  preset("3+3 mirrored", "etcd", "mirrored", [3, 3]),
  preset("5×3 federated", "consul", "apart", [3, 3, 3, 3, 3]),
];

export const firstPlan: Plan = { ...preset("", "etcd", "stretched", [2, 2, 1]).shape, version: "3.7.4", seed: 1 };

/** A preset keeps the other settings, and the release too if it is of the same product. */
export function withPreset(plan: Plan, { shape }: Preset): Plan {
  const version =
    shape.product === plan.product ? undefined : releases.find(({ product }) => product === shape.product)?.version;
  return { ...plan, ...shape, version: version ?? plan.version };
}
