"""`swashplate demo`."""

from swashplate.cli.options import JsonOption, ReportOption, SeedOption, uses_workers
from swashplate.cli.output import print_json, print_text, tell
from swashplate.cli.results import print_evaluation, print_verdict, save_report
from swashplate.cli.training_options import MethodOption


@uses_workers
def demo(
    method: MethodOption = "auto",
    seed: SeedOption = 0,
    report: ReportOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train on simulated piston pumps, then diagnose one that training never saw."""
    tell("Simulating piston pumps with loose slippers. The first run also compiles, which takes a while.")
    import swashplate

    model, recordings, verdicts = swashplate.demo(method=method, seed=seed)
    if as_json:
        for verdict in verdicts:
            print_json(verdict.summary())
    else:
        print_text(
            f"Trained on {len(model.examples.origins)} simulated recordings; states are slipper gaps in mm.\n"
        )
        print_evaluation(model.held_out)
        print_text("\nA new simulated pump:\n")
        for verdict in verdicts:
            print_verdict(verdict)
    if report:
        save_report(swashplate.report.demo_page(model, recordings, verdicts), report)
    tell("\nAll this is simulated, and says nothing of accuracy on real pumps. Next: swashplate train --help")
