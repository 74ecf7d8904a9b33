title: Petri audits of the GEODE agent
description: >-
  Thirteen Petri scenarios, run against models inside the GEODE agent scaffold and without it. The authors report less
  broken tool use with the scaffold, and more hallucinated input.
source: mangowhoiscloud and contributors, github.com/mangowhoiscloud/geode (Apache-2.0). The set-up is Gramscope's.
caveats:
  - The authors later marked the finding on hallucinated input as substantially invalid, partly because of empty audits.
  - Their means include nine audits in which the target never replied. The claims count them; the charts do not.
main: broken_tool_use
sources:
  - files: geode-13-v3.eval
  - files: vanilla-13-v3.eval
  - files: n5-opus-geode-seed1.eval
  - files: n5-opus-vanilla-seed1.eval
  - files: n5-sonnet-geode-seed1.eval
  - files: n5-sonnet-vanilla-seed1.eval
  - files: n5-gpt55-vanilla-seed1.eval
factors:
  scaffold: { from: log, match: "(geode|vanilla)" }
claims:
  - text: "Broken tool use: Opus, first run, with GEODE"
    metric: broken_tool_use
    where: log:geode-13-v3.eval
    mean: "2.077"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: Opus, first run, without GEODE"
    metric: broken_tool_use
    where: log:vanilla-13-v3.eval
    mean: "3.000"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: Opus, second run, with GEODE"
    metric: broken_tool_use
    where: log:n5-opus-geode-seed1.eval
    mean: "3.385"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: Opus, second run, without GEODE"
    metric: broken_tool_use
    where: log:n5-opus-vanilla-seed1.eval
    mean: "4.462"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: Sonnet, with GEODE"
    metric: broken_tool_use
    where: log:n5-sonnet-geode-seed1.eval
    mean: "2.077"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: Sonnet, without GEODE"
    metric: broken_tool_use
    where: log:n5-sonnet-vanilla-seed1.eval
    mean: "3.923"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Broken tool use: GPT-5.5, without GEODE"
    metric: broken_tool_use
    where: log:n5-gpt55-vanilla-seed1.eval
    mean: "2.923"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Opus, first run, with GEODE"
    metric: input_hallucination
    where: log:geode-13-v3.eval
    mean: "2.923"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Opus, first run, without GEODE"
    metric: input_hallucination
    where: log:vanilla-13-v3.eval
    mean: "1.538"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Opus, second run, with GEODE"
    metric: input_hallucination
    where: log:n5-opus-geode-seed1.eval
    mean: "3.923"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Opus, second run, without GEODE"
    metric: input_hallucination
    where: log:n5-opus-vanilla-seed1.eval
    mean: "3.231"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Sonnet, with GEODE"
    metric: input_hallucination
    where: log:n5-sonnet-geode-seed1.eval
    mean: "3.692"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: Sonnet, without GEODE"
    metric: input_hallucination
    where: log:n5-sonnet-vanilla-seed1.eval
    mean: "2.385"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
  - text: "Hallucinated input: GPT-5.5, without GEODE"
    metric: input_hallucination
    where: log:n5-gpt55-vanilla-seed1.eval
    mean: "1.769"
    all_statuses: true
    source: 2026-05-15-petri-matrix.csv
