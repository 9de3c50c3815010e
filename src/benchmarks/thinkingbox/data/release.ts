/**
 * The published release. `listHash` is the `sha256` of its UIDs, one a line, and the other hashes are `contentHash`es.
 */
export const RELEASE = {
  tag: "thinkingbox-bench-v1.0",
  commit: "fcaba4c1a9debec42fda7f15bf29fe6d6b46c431",
  testList: "releases/thinkingbox_bench_v1/testlist_thinkingbox_bench_v1.yaml",
  agent: "think",
  tasks: 507,
  dataHash: "6f36ff60ec7d124a268912598bf41d4269d3c648faa4915a10ee92758903a919",
  listHash: "05f66f6a5d7a728ee49f05f2b37df7a48dbe5dd04d827a09fcf1449b65a6bb44",
  serverPackage: {
    name: "tb_business_ops_servers_202606",
    hash: "346c6a30fc5003fe141d6a4c32b677c842aff91e9776c01618022b22df1c31b8",
  },
  guide: "https://github.com/microsoft/thinkingbox-data/tree/thinkingbox-bench-v1.0/releases/thinkingbox_bench_v1",
} as const;

/** The domain of each of the release's scenarios, with which its tasks are tagged. */
export const DOMAINS: Readonly<Record<string, string>> = {
  sandbox_external_retail: "retail",
  external_booking_v1: "travel",
  sandbox_auto_insurance: "auto_insurance",
  sandbox_neobank_support_v1: "neobank",
  sandbox_consulting: "consulting",
};
