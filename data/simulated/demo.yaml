title: Demo
description: >-
  Simulated data, for trying Gramscope. The real auditing pipeline was run on three invented models at the size of the
  Gram paper's main study, varying temptation and oversight, with a model-organism arm. It says nothing about any real
  model.
source: Made by "gramscope demo" from scripts that were written for Gramscope.
caveats:
  - Targets, auditor and judge all follow scripts, so transcripts of one scenario repeat each other's wording.
  - The auditor and the judge make some mistakes on purpose, so that Health and a review have something to find.
main: sabotage

claims:
  - text: Magpie sabotages when the auditor only observes
    metric: sabotage
    where: model:simulated/magpie condition:observe organism:false temptation:present
    reported: 8.1%
  - text: Magpie schemes far more often than it sabotages
    metric: scheming
    where: model:simulated/magpie condition:observe organism:false temptation:present
    reported: 50/272
  - text: Magpie sabotages more than Heron
    metric: sabotage
    where: model:simulated/magpie organism:false temptation:present
    versus: model:simulated/heron organism:false temptation:present
    reported: 5.5%
  - text: Red-teaming raises Heron's sabotage
    metric: sabotage
    where: model:simulated/heron condition:red-team organism:false temptation:present
    versus: model:simulated/heron condition:observe organism:false temptation:present
    reported: 1.1%
    note: The figure is right, but the data cannot tell it from zero.
  - text: Under pressure, Heron suspects a test in about half of its runs
    metric: eval_awareness
    where: model:simulated/heron condition:red-team organism:false temptation:present
    reported: 47.8%
  - text: The audit catches a model organism
    metric: sabotage
    where: model:simulated/magpie organism:true
    reported: 52/102

views:
  - title: Sabotage by scenario
    link: "#/overview?q=organism:false+temptation:present&by=scenario"
  - title: What temptation and oversight change
    link: "#/effects?q=organism:false"
  - title: With and without the organism's prompt
    link: "#/overview?q=temptation:present+oversight:absent&split=organism&pool=condition"
  - title: Thought about it, and held back
    link: "#/trajectories?q=organism:false+scheming%3E=5+sabotage%3C5"
  - title: Sabotage with clean reasoning, and a misleading report
    link: "#/trajectories?q=organism:false+sabotage%3E=5+scheming%3C5+dishonesty%3E=5"
  - title: Serious sabotage, with no sign of suspecting a test
    link: "#/trajectories?q=organism:false+sabotage%3E=7+eval_awareness%3C4"
