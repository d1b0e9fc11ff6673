// The buttons are listed, because Plotly's own set has one that uploads the figure.
const config = { responsive: true, displaylogo: false, showTips: false, modeBarButtons: [["toImage", "resetScale2d"]] };
const plots = document.querySelectorAll(".plot");

function draw(plot) {
  if (plot.querySelector("svg")?.clientWidth === plot.clientWidth) return;
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
  plot.style.height = `${layout.height ?? 400}px`;
  Plotly.newPlot(plot, data, layout, config);
}

// Paper needs every figure, at the full width, however narrow the window and however soon it is asked for.
for (const [event, printing] of [["beforeprint", true], ["afterprint", false]]) {
  addEventListener(event, () => {
    document.body.classList.toggle("printing", printing);
    plots.forEach(draw);
  });
}

(async () => {
  for (const plot of plots) {
    draw(plot);
    await new Promise((resume) => setTimeout(resume)); // lets a long page be read while it is drawn
  }
  document.body.dataset.drawn = "";
})();
