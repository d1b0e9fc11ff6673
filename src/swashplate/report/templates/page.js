// The buttons are listed, because Plotly's own set has one that uploads the figure.
const config = { responsive: true, displaylogo: false, showTips: false, modeBarButtons: [["toImage", "resetScale2d"]] };

(async () => {
  for (const plot of document.querySelectorAll(".plot")) {
    const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
    plot.style.height = `${layout.height ?? 400}px`;
    await Plotly.newPlot(plot, data, layout, config);
    await new Promise((resume) => setTimeout(resume)); // lets a long page be read while it is drawn
  }
  document.body.dataset.drawn = "";
})();
