//! The statistics of a table with fewer samples than features, which never needs a square of them.

use fisherline_linalg::{MatMut, Real, blocks, memory, simd, threads};

use super::{ClassStatistics, Contrasts, Scatter, Step, Table};
use crate::{Progress, Result};

/// Rows that are gathered at a time, if they do not lie side by side.
const BLOCK: usize = 64;

pub(super) fn statistics<T: Real>(
    table: &Table<T>,
    progress: &dyn Progress,
) -> Result<ClassStatistics> {
    let features = table.rows.ncols();
    let mut weights = vec![0.0; table.class_count];
    let rows: Vec<usize> = (0..table.codes.len()).filter(|&row| table.weight(row) > 0.0).collect();
    let steps: Vec<Step> = (rows.iter())
        .map(|&row| Step::new(&mut weights[table.codes[row] as usize], table.weight(row)))
        .collect();
    let classes: Vec<u32> = (rows.iter().zip(&steps))
        .filter_map(|(&row, step)| step.adds_scatter().then_some(table.codes[row]))
        .collect();

    let mut means = memory::matrix(features, table.class_count);
    let mut values = memory::zeros(classes.len() * features);
    let contrasts = MatMut::from_column_major_slice_mut(&mut values, features, classes.len());
    let width = ((1 << 18) / rows.len().max(1)).max(2048);
    let bands = blocks::row_bands(means.as_mut(), width).into_iter();
    let bands = bands.zip(blocks::row_bands(contrasts, width));
    let outcomes = threads::map(bands, |((columns, mut means), (_, mut contrasts))| {
        progress.report("summing", columns.start, features)?;
        let (band, mut scratch, mut filled) = (table.rows.get(.., columns), Vec::new(), 0);
        simd::dispatch(
            #[inline(always)]
            || {
                for (rows, steps) in rows.chunks(BLOCK).zip(steps.chunks(BLOCK)) {
                    blocks::visit_rows(
                        band,
                        rows,
                        &mut scratch,
                        #[inline(always)]
                        |at, point| {
                            let mean = column(means.as_mut(), table.codes[rows[at]] as usize);
                            let adds = steps[at].adds_scatter();
                            let contrast = adds.then(|| column(contrasts.as_mut(), filled));
                            filled += usize::from(adds);
                            steps[at].apply(point, mean, contrast);
                        },
                    );
                }
            },
        );
        Ok(())
    });
    outcomes.into_iter().collect::<Result<()>>()?;
    let within = Scatter::Rows(Contrasts { features, values, classes });
    Ok(ClassStatistics { weights, means, within })
}

#[inline(always)]
fn column(matrix: MatMut<'_, f64>, at: usize) -> &mut [f64] {
    matrix.col_mut(at).try_as_col_major_mut().expect("it lies by column").as_slice_mut()
}
