// Pi has no tool approval of its own. This adds one, for the command that the rig uses to raise a dialog.
export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    const command = event.input.command ?? "";
    if (command.includes("approved-by-a-person") && !(await ctx.ui.confirm("Allow this command?", command))) {
      return { block: true, reason: "Declined" };
    }
  });
}
