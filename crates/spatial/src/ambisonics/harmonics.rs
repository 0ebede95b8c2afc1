//! Real spherical harmonics.

use glam::Vec3;

/// Writes the harmonics of a unit direction in ACN order with SN3D scaling, for as many whole orders as fit.
pub fn harmonics(direction: Vec3, values: &mut [f32]) {
    let Vec3 { x, y, z } = direction;
    let orders = values.len().isqrt();
    // (x + iy)^m holds cos(m azimuth) and sin(m azimuth), and the factor cos^m(elevation) of the Legendre function.
    let (mut cosine, mut sine, mut diagonal) = (1.0, 0.0, 1.0);
    for m in 0..orders {
        if m >= 2 {
            diagonal *= ((2 * m - 1) as f32 / (2 * m) as f32).sqrt();
        }
        // The Schmidt semi-normalised Legendre functions of degree m, order by order.
        let (mut below, mut value, mut root) = (0.0, diagonal, 0.0);
        for n in m..orders {
            values[n * n + n - m] = value * sine;
            values[n * n + n + m] = value * cosine;
            let next_root = (((n + 1) * (n + 1) - m * m) as f32).sqrt();
            (below, value) = (value, ((2 * n + 1) as f32 * z * value - root * below) / next_root);
            root = next_root;
        }
        (cosine, sine) = (cosine * x - sine * y, cosine * y + sine * x);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ambisonics::{MAX_CHANNELS, order_of};
    use crate::sphere::{direction, legendre};

    #[test]
    fn first_order_is_w_y_z_x() {
        let (point, mut values) = (direction(70.0, -20.0), [0.0; 4]);
        harmonics(point, &mut values);
        assert_eq!(values, [1.0, point.y, point.z, point.x]);
    }

    #[test]
    fn each_order_obeys_the_addition_theorem() {
        let (first, second) = (direction(70.0, -20.0), direction(-130.0, 55.0));
        let (mut a, mut b) = ([0.0; MAX_CHANNELS], [0.0; MAX_CHANNELS]);
        harmonics(first, &mut a);
        harmonics(second, &mut b);
        for (order, expected) in legendre(f64::from(first.dot(second))).take(8).enumerate() {
            let sum: f32 = (0..MAX_CHANNELS).filter(|&acn| order_of(acn) == order).map(|acn| a[acn] * b[acn]).sum();
            assert!((f64::from(sum) - expected).abs() < 1e-5, "order {order}");
        }
    }
}
